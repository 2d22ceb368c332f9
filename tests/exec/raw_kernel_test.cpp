// Hand-written kernels, and buffers shared with other OpenCL code.
#include <fstream>

#include "support/expect.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

constexpr const char* source = R"(
kernel void add_scaled(global const float* x, global float* y, float scale) {
  y[get_global_id(0)] += scale * x[get_global_id(0)];
}
kernel void reverse(global float* x, local float* held) {
  held[get_local_id(0)] = x[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_local_id(0)] = held[get_local_size(0) - 1 - get_local_id(0)];
})";

using floats = std::vector<float>;

floats contents(cl_mem memory, std::size_t count) {
  floats host(count);
  REQUIRE(clEnqueueReadBuffer(native_queue(), memory, CL_TRUE, 0, count * sizeof(float),
                              host.data(), 0, nullptr, nullptr) == CL_SUCCESS);
  return host;
}

void overwrite(cl_mem memory, const floats& host) {
  REQUIRE(clEnqueueWriteBuffer(native_queue(), memory, CL_TRUE, 0, host.size() * sizeof(float),
                               host.data(), 0, nullptr, nullptr) == CL_SUCCESS);
}

}  // namespace

TEST_CASE("a raw kernel runs in order with statements, and out unshares", "[oclgrind]") {
  const kernel add_scaled(source, "add_scaled");
  vector<float> y{1, 2};
  const vector<float> copy = y;
  add_scaled.launch(2, 1, in(copy + 1), out(y), 10.0F);
  CHECK(y[1].value() == 32);
  add_scaled.launch(2, 1, in(y), out(y), 1.0F);
  CHECK(y[1].value() == 64);
  kernel(source, "reverse").launch(2, 2, out(y), local_memory<float>(2));
  CHECK(to_vector(y) == floats{64, 42});
  CHECK(to_vector(copy) == floats{1, 2});
}

TEST_CASE("a raw kernel runs inside regions") {
  const kernel add_scaled(source, "add_scaled");
  const vector<float> x{1, 2};
  vector<float> y(2);
  const auto work = [&] {
    loop(20, [&](auto t) {
      when(t % 2 == 0, [&] { add_scaled.launch(2, 1, in(x), out(y), 1.0F); });
      return t < 4;
    });
  };
  CHECK_THAT(explain(work), ContainsSubstring("replayed because it calls a kernel"));
  work();
  CHECK(to_vector(y) == floats{3, 6});
}

TEST_CASE("a kernel comes from a file") {
  const scratch_folder folder;
  const std::string path = folder.path() + "/kernels.cl";
  CHECK_THROWS_WITH(kernel::from_file(path, "add_scaled"), ContainsSubstring(path));
  std::ofstream(path) << source;
  vector<float> y(1);
  kernel::from_file(path, "add_scaled").launch(1, 1, in(vector<float>{2}), out(y), 3.0F);
  CHECK(y[0].value() == 6);
}

TEST_CASE("a failed build or launch throws, and changes nothing") {
  CHECK_THROWS_WITH(kernel("kernel void k() { misspelt = 1; }", "k"),
                    ContainsSubstring("misspelt"));
  CHECK_THROWS_AS(kernel(source, "absent"), device_error);
  const kernel add_scaled(source, "add_scaled");
  vector<float> y{1, 2};
  CHECK_THROWS_AS(add_scaled.launch(2, 1, out(y)), error);
  CHECK_THROWS_AS(add_scaled.launch({2, 1}, 1, in(y), out(y), 1.0F), error);
  CHECK(to_vector(y + 1) == floats{2, 3});
}

TEST_CASE("a wrapped buffer and its container see each other's changes") {
  cl_mem memory =
      clCreateBuffer(native_context(), CL_MEM_READ_WRITE, 3 * sizeof(float), nullptr, nullptr);
  REQUIRE(memory != nullptr);
  CHECK_THROWS_AS(wrap<float>(memory, 4), error);
  vector<float> v = wrap<float>(memory, 3);
  clReleaseMemObject(memory);
  overwrite(memory, {1, 2, 3});
  CHECK(v[0].value() == 1);
  overwrite(memory, {4, 5, 6});
  CHECK(v[0].value() == 4);
  const vector<float> copy = v;
  v += 1;
  v = flip<0>(v);
  v[1] = 0;
  CHECK(contents(memory, 3) == floats{7, 0, 5});
  v = vector<float>{1, 2, 3};
  CHECK(contents(memory, 3) == floats{1, 2, 3});
  v.fill([](int i) { return -i; });
  CHECK(contents(memory, 3) == floats{0, -1, -2});
  CHECK(to_vector(copy) == floats{4, 5, 6});
}

TEST_CASE("a handle for writing belongs to one container") {
  vector<float> v{1, 2};
  const vector<float> copy = v;
  CHECK(v[0].value() == 1);
  overwrite(native_handle(v), {8, 9});
  CHECK(v[0].value() == 8);
  CHECK(contents(native_handle(copy), 2) == floats{1, 2});
}

TEST_CASE("an adopted queue takes new containers, which do not mix with the old") {
  if (passes_in_child()) return;
  const vector<float> before{1, 2};
  cl_device_id device = native_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  adopt_queue(queue);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  vector<float> after{3, 4};
  after += 1;
  CHECK(native_queue() == queue);
  CHECK(contents(native_handle(after), 2) == floats{4, 5});
  CHECK_THROWS_AS(to_vector(before + after), device_error);
  CHECK(to_vector(before + 1) == floats{2, 3});
}
