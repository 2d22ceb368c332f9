#include "common/interrupt.hpp"

#include <atomic>

namespace app {
namespace {

// Atomic because the handler may run on one of the OpenCL driver's threads.
std::atomic<bool> signal_arrived{false};
static_assert(std::atomic<bool>::is_always_lock_free);

}  // namespace

interrupt_guard::interrupt_guard() {
  struct sigaction action {};
  action.sa_handler = [](int) { signal_arrived = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, &previous_interrupt_);
  sigaction(SIGTERM, &action, &previous_terminate_);
}

interrupt_guard::~interrupt_guard() {
  sigaction(SIGINT, &previous_interrupt_, nullptr);
  sigaction(SIGTERM, &previous_terminate_, nullptr);
  signal_arrived = false;
}

bool interrupted() { return signal_arrived; }

}  // namespace app
