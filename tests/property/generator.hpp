// Random programs, each a function of its seed.
#pragma once

#include "property/program.hpp"

namespace sinew::test {

enum class program_kind : std::uint8_t {
  expressions,  ///< deep formulas, partial writes and aliasing, as plain statements or fused
  regions,      ///< loops and `when`, with many shallow statements
};

enum class program_size : std::uint8_t { small, large };

struct example {
  program source;
  outcome expected;
};

/// A program that changes something, and few of whose results depend on rounding.
example random_example(program_kind kind, program_size size, std::uint64_t seed);

struct gradient_example {
  vector_function f;
  doubles tangent;
  doubles cotangent;
  cells slopes;  ///< of the result along `tangent`
};

/// A function of a program's doubles, whose result is known to move along the tangent. In a
/// region, the later steps of a loop have a share in that.
gradient_example random_gradient_example(program_kind kind, program_size size, std::uint64_t seed);

}  // namespace sinew::test
