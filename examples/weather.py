"""Tomorrow's weather depends only on today's. A forecast soon forgets where it started."""

from semiaxis import markov

names = ["sun", "cloud", "rain"]
transitions = [
    [0.7, 0.2, 0.1],
    [0.3, 0.4, 0.3],
    [0.2, 0.4, 0.4],
]


def describe(chances):
    return ", ".join(f"{name} {chance:.1%}" for name, chance in zip(names, chances, strict=True))


forecast = markov.evolve(transitions, names.index("rain"), 7, history=True)
for day, chances in enumerate(forecast):
    print(f"day {day}: {describe(chances)}")
climate = markov.stationary_distribution(transitions)
print(f"climate: {describe(climate)}")
