#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "runtime/fixtures.hpp"
#include "runtime/heap_watch.hpp"
#include "sinew/runtime/handle.hpp"

namespace sinew::test {
namespace {

/// The ramp kernel, and room for its result.
struct ramp_fixture {
  detail::device& device = current_device();
  std::shared_ptr<detail::compiled_kernel> kernel = device.compile(ramp_source, "ramp");
  buffer out = device.allocate(2 * sizeof(int));
  int first = 0;
  std::vector<launch_argument> arguments{argument(out.handle()), argument(first)};
};

bool is_complete(const detail::handle<cl_event>& event) {
  return detail::query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) ==
         CL_COMPLETE;
}

TEST_CASE_METHOD(ramp_fixture, "each launch sees its own arguments", "[oclgrind]") {
  const auto launches = profiler::number_launches();
  for (const int value : {0, 5, 5, -3, 0}) {
    launch_ramp(*kernel, out, value);
    CHECK(read_ints(out) == std::vector{value, value + 1});
  }
  CHECK(profiler::number_launches() == launches + 5);
}

TEST_CASE_METHOD(ramp_fixture, "a new buffer at a released one's address is seen") {
  for (int round = 0; round < 20; ++round) {
    const detail::handle memory(
        clCreateBuffer(device.context(), CL_MEM_READ_WRITE, sizeof(int), nullptr, nullptr));
    const buffer wrapped = device.borrow(memory.get(), sizeof(int));
    launch_ramp(*kernel, wrapped, round);
    CHECK(read_ints(wrapped) == std::vector{round});
  }
}

TEST_CASE_METHOD(ramp_fixture, "a warm launch allocates nothing") {
  device.launch(*kernel, arguments, items(2));
  const auto before = heap_allocations();
  device.launch(*kernel, arguments, items(2));
  const auto after = heap_allocations();
  CHECK(after == before);
}

TEST_CASE_METHOD(ramp_fixture, "an empty range launches nothing") {
  const auto launches = profiler::number_launches();
  device.launch(*kernel, arguments, items(0));
  device.launch(*kernel, arguments, {.dimensions = 2, .global = {2, 0, 1}});
  CHECK(profiler::number_launches() == launches);
}

TEST_CASE_METHOD(ramp_fixture, "the driver may choose the group size") {
  first = 11;
  device.launch(*kernel, arguments, items(2, 0));
  CHECK(read_ints(out) == std::vector{11, 12});
}

TEST_CASE_METHOD(ramp_fixture, "a wrong launch says what is wrong, and harms nothing") {
  const auto refuses = [&](const launch_range& range, const char* message) {
    CHECK_THROWS_WITH(device.launch(*kernel, arguments, range),
                      ContainsSubstring("\"ramp\"") && ContainsSubstring(message));
  };
  refuses(items(3, 2), "global size 3 must be a multiple of the group size 2");
  refuses(items(1 << 20, 1 << 20), "work-items");
  refuses({.dimensions = 4}, "1 to 3 dimensions");
  const double wide = 1;
  arguments[1] = argument(wide);
  refuses(items(2), "argument 1 (counting from 0) cannot be a value of 8 bytes");
  arguments.pop_back();
  refuses(items(2), "takes 2 arguments, but was given 1");
  CHECK(device_works());
}

TEST_CASE("local memory can be an argument, within the device's limit") {
  const auto kernel = current_device().compile(
      R"(kernel void swap(global int* out, local int* shared) {
           shared[get_local_id(0)] = get_local_id(0);
           barrier(CLK_LOCAL_MEM_FENCE);
           out[get_local_id(0)] = shared[1 - get_local_id(0)];
         })",
      "swap");
  const buffer out = current_device().allocate(2 * sizeof(int));
  const auto launch_with = [&](std::size_t bytes) {
    current_device().launch(
        *kernel, std::array{argument(out.handle()), launch_argument{nullptr, bytes}}, items(2, 2));
  };
  CHECK_THROWS_AS(launch_with(1 << 30), device_error);
  launch_with(2 * sizeof(int));
  CHECK(read_ints(out) == std::vector{1, 0});
}

TEST_CASE("threads that share a kernel each get their own result") {
  std::atomic<int> right = 0;
  std::vector<std::thread> threads(8);
  int first = 0;
  for (std::thread& thread : threads) {
    thread = std::thread([&right, first = first += 1000] {
      for (int round = 0; round < 100; ++round) right += device_works(first + round) ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 800);
}

TEST_CASE_METHOD(ramp_fixture, "queued work runs while the host does not wait") {
  device.launch(*kernel, arguments, items(2));
  const auto done = detail::mark(device.queue());
  device.launch(*kernel, arguments, items(2));
  for (int tries = 0; tries < 1000 && !is_complete(done); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK(is_complete(done));
}

TEST_CASE_METHOD(ramp_fixture, "throttle waits for the batch before the last") {
  for (int i = 0; i < 2000; ++i) device.launch(*kernel, arguments, items(2));
  const auto batch = detail::mark(device.queue());
  device.throttle();
  device.throttle();
  CHECK(is_complete(batch));
}

// Run only under Oclgrind, which must report it. The pool's rounding must not hide it.
TEST_CASE_METHOD(ramp_fixture, "a kernel that writes past its buffer", "[.broken]") {
  device.launch(*kernel, arguments, items(3));
}

}  // namespace
}  // namespace sinew::test
