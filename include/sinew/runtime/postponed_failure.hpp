// Failures that come after a command is in the queue.
#pragma once

#include <atomic>

#include "sinew/runtime/handle.hpp"

namespace sinew::detail {

/// A statement that throws must have changed nothing, but a queued command cannot be taken back.
/// So its statement returns, and the next wait for the device throws.
class postponed_failure {
 public:
  void note(cl_int status) {
    if (status != CL_SUCCESS) status_ = status;
  }

  void report() {
    if (status_ != CL_SUCCESS)
      check_status(status_.exchange(CL_SUCCESS), "Running an earlier statement");
  }

 private:
  std::atomic<cl_int> status_ = CL_SUCCESS;
};

}  // namespace sinew::detail
