// The exceptions that Sinew throws.
#pragma once

#include <stdexcept>

namespace sinew {

/// The base of Sinew's exceptions, and the one for misuse that has no class of its own.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit an operation.
class shape_error : public error {
 public:
  using error::error;
};

/// A missing driver, a missing capability, a failed build or a failed OpenCL call.
class device_error : public error {
 public:
  using error::error;
};

/// An allocation past the device's memory or past SINEW_MEMORY_LIMIT.
class out_of_memory : public error {
 public:
  using error::error;
};

/// Another rank has failed or ended, so a call that needs all of them cannot go on.
class peer_error : public error {
 public:
  using error::error;
};

}  // namespace sinew
