#include "libraries.hpp"

#ifdef SINEW_HAS_VKFFT
#include "functions.hpp"
#include "sinew/fft.hpp"

namespace sinew::detail::lazy {
namespace {

template <class T>
void write_transform(function_writer& writer, const dims& shape, bool inverse) {
  const auto z = writer.parameter<T, 3>(0, shape);
  writer.add_result(inverse ? ifft<1>(z) : fft<1>(z));
}

}  // namespace

node_ref fourier_transform(const node_ref& z, bool inverse) {
  function_writer writer({z});
  (z->type == element_type::c64 ? write_transform<std::complex<float>>
                                : write_transform<std::complex<double>>)(writer, z->shape, inverse);
  return call(writer.finish(), {z})[0];
}

}  // namespace sinew::detail::lazy
#endif
