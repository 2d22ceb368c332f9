// Ctrl-C as a request to stop at a good moment.
#pragma once

#include <csignal>

namespace app {

/// While one exists, the first SIGINT or SIGTERM only sets `interrupted()`; the same signal again
/// ends the program as usual. Guards do not nest.
class interrupt_guard {
 public:
  interrupt_guard();
  ~interrupt_guard();
  interrupt_guard(const interrupt_guard&) = delete;
  interrupt_guard& operator=(const interrupt_guard&) = delete;

 private:
  struct sigaction previous_interrupt_ {};
  struct sigaction previous_terminate_ {};
};

/// Whether a signal has reached the current guard. A table that is being read from a pipe or a
/// terminal then ends after its last whole line.
bool interrupted();

}  // namespace app
