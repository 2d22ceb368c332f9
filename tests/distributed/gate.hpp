// A device that is busy for just as long as a test wants.
#pragma once

#include "sinew/sinew.hpp"

namespace sinew::test {

/// Holds up the current device's queue until the end of its scope.
class gate {
 public:
  gate() : closed_(clCreateUserEvent(native_context(), nullptr)) {
    if (clEnqueueBarrierWithWaitList(native_queue(), 1, &closed_, nullptr) != CL_SUCCESS)
      throw error("cannot hold up the queue");
    clFlush(native_queue());
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() {
    clSetUserEventStatus(closed_, CL_COMPLETE);
    clReleaseEvent(closed_);
  }

 private:
  cl_event closed_;
};

}  // namespace sinew::test
