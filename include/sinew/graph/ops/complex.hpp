// Between complex numbers and their parts. Only a tape has these: see graph/complex_decoder.hpp.
#pragma once

#include "sinew/graph/builder.hpp"

namespace sinew::detail::op {

/// (real, imaginary)
struct make_complex {
  SINEW_OP(make_complex, formula, hoisted, )
};

struct complex_part {
  SINEW_OP(complex_part, formula, hoisted, imaginary)
  bool imaginary = false;
};

}  // namespace sinew::detail::op
