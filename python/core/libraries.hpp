// The templates of sinew/linalg.hpp and sinew/fft.hpp, each for one rank and for every type.
#pragma once

#include <string>

#include "node.hpp"

#if __has_include(<vkFFT.h>)
#define SINEW_HAS_VKFFT
#endif

namespace sinew::detail::lazy {

/// The results of the function `name` of `sinew::linalg`. The matrices `x` have one batch axis.
nodes factored(const std::string& name, const nodes& x);

/// The transform along the middle one of three axes. It is defined only with VkFFT.
node_ref fourier_transform(const node_ref& z, bool inverse);

}  // namespace sinew::detail::lazy
