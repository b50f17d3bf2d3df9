#include "kernels/short_tiles.hpp"

namespace semiaxis {
namespace {

struct FusedProduct : ShortProduct {
  static SEMIAXIS_INLINE Sum add(Vec<float> a, Vec<float> b, Sum sum) {
    return Sum::of(_mm512_dpwssd_epi32(sum.bits(), bits_of(a), bits_of(b)));
  }
};

}  // namespace

void add_short_tiles_with_vnni(const ShortPanel& left, const ShortPanel& right, Rows<double> sums,
                               const View& upcoming) {
  add_short_tiles<FusedProduct>(left, right, sums, upcoming);
}

}  // namespace semiaxis
