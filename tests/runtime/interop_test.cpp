#include "sinew/runtime/interop.hpp"

#include "runtime/fixtures.hpp"
#include "sinew/runtime/handle.hpp"
#include "support/process.hpp"

namespace sinew::test {
namespace {

using detail::handle;

handle<cl_context> another_context() {
  cl_device_id id = native_device();
  return handle(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
}

handle<cl_mem> one_int_in(cl_context context) {
  return handle(clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(int), nullptr, nullptr));
}

TEST_CASE("a wrapped buffer is shared with its owner, and never pooled", "[oclgrind]") {
  const auto memory = one_int_in(native_context());
  const auto in_use = profiler::bytes_in_use();
  {
    const buffer wrapped = current_device().borrow(memory.get(), sizeof(int));
    CHECK(wrapped.borrowed());
    CHECK(profiler::bytes_in_use() == in_use);
    launch_ramp(*current_device().compile(ramp_source, "ramp"), wrapped, 42);
  }
  CHECK(current_device().allocate(sizeof(int)).handle() != memory.get());
  int value = 0;
  clEnqueueReadBuffer(native_queue(), memory.get(), CL_TRUE, 0, sizeof value, &value, 0, nullptr,
                      nullptr);
  CHECK(value == 42);
}

TEST_CASE("a buffer that is null, short or foreign cannot be wrapped") {
  CHECK_THROWS_AS(current_device().borrow(nullptr, 4), device_error);
  CHECK_THROWS_AS(current_device().borrow(one_int_in(native_context()).get(), 5), shape_error);
  CHECK_THROWS_WITH(current_device().borrow(one_int_in(another_context().get()).get(), 4),
                    ContainsSubstring("another context"));
}

TEST_CASE("an adopted queue is current, and outlives its maker's reference") {
  if (passes_in_child()) return;
  cl_command_queue original = native_queue();
  {
    const auto context = another_context();
    const handle queue(clCreateCommandQueue(context.get(), native_device(), 0, nullptr));
    adopt_queue(queue.get());
    CHECK(native_queue() == queue.get());
    CHECK(native_context() == context.get());
  }
  CHECK(device_works());
  adopt_queue(original);
  CHECK_FALSE(current_device().adopted());
}

TEST_CASE("only an in-order queue can be adopted") {
  CHECK_THROWS_AS(adopt_queue(nullptr), device_error);
  const handle queue(clCreateCommandQueue(native_context(), native_device(),
                                          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  if (queue) CHECK_THROWS_WITH(adopt_queue(queue.get()), ContainsSubstring("in-order"));
}

}  // namespace
}  // namespace sinew::test
