// .npy files that a test spells out, without the library's writer.
#pragma once

#include <string>
#include <vector>

namespace sinew::test {

/// Version 1.0, with this text for its dictionary.
inline std::string npy_with_header(const std::string& header) {
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

inline std::string npy_of_doubles(const std::string& shape, const std::vector<double>& values,
                                  const std::string& fortran_order = "False") {
  return npy_with_header("{'descr': '=f8', 'fortran_order': " + fortran_order +
                         ", 'shape': " + shape + "}\n")
      .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

}  // namespace sinew::test
