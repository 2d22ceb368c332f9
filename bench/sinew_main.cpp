// Sinew's workloads, by group: arrays, loops, pairs, images, training, precision, gradients,
// linalg, launch (a warm statement), first (a new one) and planning. The group "kind" only says
// whether the device is a GPU.
#include "sinew_bench.hpp"

using namespace sinew;

namespace {

/// The distances from 800 units to one observation, and the same on the host.
struct small_statement {
  matrix<float> m = bench::device_matrix(800, 4, 1);
  vector<float> x = bench::device_data(4, 3);
  vector<float> y = vector<float>(800);

  void operator()() { y = sum<1>(square(m - x)); }

  static double expected() {
    const std::vector<float> m = bench::host_data(3200, 1);
    const std::vector<float> x = bench::host_data(4, 3);
    std::vector<double> y(800);
    for (std::size_t i = 0; i < m.size(); ++i) y[i / 4] += (m[i] - x[i % 4]) * (m[i] - x[i % 4]);
    return bench::digest(y);
  }
};

/// A launch straight through OpenCL, whose arguments are set once.
double plain_launch_seconds(const char* source, std::size_t items,
                            std::initializer_list<cl_mem> arguments) {
  cl_program program = clCreateProgramWithSource(native_context(), 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel plain = clCreateKernel(program, "plain", nullptr);
  cl_uint at = 0;
  for (const cl_mem& each : arguments) clSetKernelArg(plain, at++, sizeof(cl_mem), &each);
  cl_command_queue queue = native_queue();
  const double taken = bench::device_seconds([&] {
    if (clEnqueueNDRangeKernel(queue, plain, 1, nullptr, &items, nullptr, 0, nullptr, nullptr) !=
        CL_SUCCESS) {
      throw error("a hand-written kernel did not launch");
    }
  });
  clReleaseKernel(plain);
  clReleaseProgram(program);
  return taken;
}

void launch() {
  const char* name = "800 x 4, warm";
  small_statement ours;
  double taken = bench::device_seconds(ours);
  bench::on_device()(name, taken, bench::digest(to_vector(ours.y)));
  bench::on_device("empty kernel")(name, plain_launch_seconds("kernel void plain() {}", 1, {}), 0);

  small_statement theirs;
  taken = plain_launch_seconds(
      R"(
      kernel void plain(global const float4* m, global const float4* x, global float* y) {
        const float4 gap = m[get_global_id(0)] - x[0];
        y[get_global_id(0)] = dot(gap, gap);
      })",
      800, {native_handle(theirs.m), native_handle(theirs.x), native_handle(theirs.y)});
  bench::on_device("hand-written")(name, taken, bench::digest(to_vector(theirs.y)));
  bench::on_device("reference")(name, 0, small_statement::expected());
}

/// The device is open and its compiler loaded by the time the clock starts.
void first_result() {
  small_statement statement;
  (void)to_vector(statement.x);
  const std::int64_t compiles = profiler::number_compiles();
  const auto start = std::chrono::steady_clock::now();
  statement();
  const std::vector<float> y = to_vector(statement.y);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  const char* name =
      profiler::number_compiles() > compiles ? "first result, compiled" : "first result, from disk";
  bench::on_device()(name, taken.count(), bench::digest(y));
  bench::on_device("reference")(name, 0, small_statement::expected());
}

/// The time to trace and plan a long region, without building or running it.
void planning() {
  constexpr int statements = 400;
  matrix<float> h(256, 256);
  const matrix<float> w(256, 256);
  const auto start = std::chrono::steady_clock::now();
  (void)explain([&] {
    for (int i = 0; i < statements; ++i) h = tanh(matmul(h, w));
  });
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  bench::on_device()("planning 400 products", taken.count(), 0);
}

}  // namespace

int main(int count, char** arguments) {
  const bench::request asked(count, arguments);
  if (asked.group == "kind") bench::on_device()(current_device_info().kind, 0, 0);
  if (asked.group == "arrays") bench::sinew_arrays(asked.size);
  if (asked.group == "loops") bench::sinew_loops();
  if (asked.group == "pairs") bench::sinew_pairs(asked);
  if (asked.group == "images") bench::sinew_images(asked);
  if (asked.group == "training") bench::sinew_training(asked.detail);
  if (asked.group == "precision") bench::sinew_precision(asked.size);
  if (asked.group == "gradients") bench::sinew_gradients(asked);
  if (asked.group == "linalg") bench::sinew_linalg(asked);
  if (asked.group == "launch") launch();
  if (asked.group == "planning") planning();
  if (asked.group == "first") first_result();
}
