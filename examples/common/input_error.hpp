// The error for what the user can put right.
#pragma once

#include <stdexcept>

namespace app {

/// Bad usage or bad input. The message names the cause, and the program exits with status 2.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace app
