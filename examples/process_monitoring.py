"""Watch twelve sensors that follow three hidden causes, and find the one that starts to drift."""

import numpy as np

import semiaxis as sx
from semiaxis.monitoring import Monitor

rng = np.random.default_rng(0)
response = rng.choice([-1, -0.5, 0.5, 1], (3, 12))


def readings(count):
    return rng.standard_normal((count, 3)) @ response + rng.normal(0, 0.2, (count, 12)) + 20


monitor = Monitor(sx.PCA(3, scale=True), confidence=0.99).fit(readings(500))
print(f"limits: T2 {monitor.t2_limit_:.1f}, SPE {monitor.spe_limit_:.2f}")

normal, faulty = readings(5000), readings(200)
faulty[:, 7] += np.linspace(1.5, 3, 200)
false_alarms, alarms = (np.mean(monitor.predict(rows) == -1) for rows in (normal, faulty))
culprit = monitor.contributions(faulty).sum(axis=0).argmax()
print(f"alarms: {false_alarms:.1%} in normal operation, {alarms:.1%} during the fault")
print(f"sensor {culprit} adds the most to the prediction error")
