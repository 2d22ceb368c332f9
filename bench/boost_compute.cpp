// The array workloads that Boost.Compute has algorithms for. Its last argument names the device.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/min_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

#include "workloads.hpp"

namespace compute = boost::compute;

int main(int count, char** arguments) {
  const bench::request asked(count, arguments);
  const compute::device device = compute::system::find_device(arguments[count - 1]);
  compute::command_queue queue(compute::context(device), device);
  const bench::reporter report{"Boost.Compute", device.name()};
  const auto time = [&](auto run) { return bench::seconds(run, [&] { queue.finish(); }); };

  const compute::vector<float> a(bench::host_data(asked.size, 1), queue);
  const compute::vector<float> b(bench::host_data(asked.size, 2), queue);
  compute::vector<float> y(a.size(), queue.get_context());
  using compute::lambda::_1;
  using compute::lambda::_2;
  double taken = time(
      [&] { compute::transform(a.begin(), a.end(), b.begin(), y.begin(), 2.0F * _1 + _2, queue); });
  std::vector<float> result(y.size());
  compute::copy(y.begin(), y.end(), result.begin(), queue);
  report("2*a + b", taken, bench::digest(result));

  taken = time([&] { compute::reduce(a.begin(), a.end(), y.begin(), queue); });
  report("sum", taken, y.begin().read(queue));

  std::ptrdiff_t at = 0;
  taken = time([&] { at = compute::min_element(a.begin(), a.end(), queue) - a.begin(); });
  report("argmin", taken, static_cast<double>(at));
}
