// Sinew's workloads, by group: arrays, loops, launch (a warm statement) and first (a new one).
// The group "kind" only says whether the device is a GPU.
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

/// Straight through OpenCL, without arguments.
double empty_kernel_seconds() {
  const char* source = "kernel void empty() {}";
  cl_program program = clCreateProgramWithSource(native_context(), 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel empty = clCreateKernel(program, "empty", nullptr);
  cl_command_queue queue = native_queue();
  const double taken = bench::device_seconds([&] {
    const std::size_t one = 1;
    if (clEnqueueNDRangeKernel(queue, empty, 1, nullptr, &one, &one, 0, nullptr, nullptr) != CL_SUCCESS) {
      throw error("the empty kernel did not launch");
    }
  });
  clReleaseKernel(empty);
  clReleaseProgram(program);
  return taken;
}

void launch() {
  small_statement statement;
  const double taken = bench::device_seconds(statement);
  bench::on_device()("800 x 4, warm", taken, bench::digest(to_vector(statement.y)));
  bench::on_device("empty kernel")("800 x 4, warm", empty_kernel_seconds(), 0);
  bench::on_device("reference")("800 x 4, warm", 0, small_statement::expected());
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
  const char* name = profiler::number_compiles() > compiles ? "first result, compiled" : "first result, from disk";
  bench::on_device()(name, taken.count(), bench::digest(y));
  bench::on_device("reference")(name, 0, small_statement::expected());
}

}  // namespace

int main(int count, char** arguments) {
  const bench::request asked(count, arguments);
  if (asked.group == "kind") bench::on_device()(current_device_info().kind, 0, 0);
  if (asked.group == "arrays") bench::sinew_arrays(asked.size);
  if (asked.group == "loops") bench::sinew_loops();
  if (asked.group == "launch") launch();
  if (asked.group == "first") first_result();
}
