#include "sinew/runtime/buffer_pool.hpp"

#include <sys/resource.h>

#include <vector>

#include "runtime/fixtures.hpp"
#include "runtime/heap_watch.hpp"
#include "support/process.hpp"

namespace sinew::test {
namespace {

constexpr std::size_t megabyte = 1 << 20;

/// A pool on the current device that believes in a smaller one.
detail::buffer_pool small_pool(std::size_t device_bytes, std::size_t max_allocation_bytes) {
  return {current_device().context(),
          current_device().queue(),
          {.device_bytes = device_bytes, .max_allocation_bytes = max_allocation_bytes}};
}

TEST_CASE("size classes waste little") {
  for (std::size_t bytes = 1; bytes < std::size_t{1} << 40; bytes += bytes / 7 + 1) {
    const std::size_t capacity = detail::size_class(bytes);
    CHECK(capacity >= bytes);
    CHECK(capacity - bytes < std::min(std::max<std::size_t>(bytes / 8, 256), 2 * megabyte));
  }
}

TEST_CASE("a buffer of no bytes has no memory") {
  CHECK(current_device().allocate(0).handle() == nullptr);
  CHECK_FALSE(buffer().borrowed());
}

TEST_CASE("a freed buffer is reused without touching the heap") {
  cl_mem first = current_device().allocate(5000).handle();
  const auto before = heap_allocations();
  cl_mem second = current_device().allocate(5001).handle();
  const auto after = heap_allocations();
  CHECK(second == first);
  CHECK(after == before);
}

TEST_CASE("the profiler follows the bytes in use") {
  const auto start = profiler::bytes_in_use();
  profiler::reset_peak();
  buffer kept = current_device().allocate(1000);
  kept = current_device().allocate(300);
  CHECK(profiler::bytes_in_use() == start + 300);
  CHECK(profiler::peak_bytes() == start + 1300);
  profiler::reset_peak();
  CHECK(profiler::peak_bytes() == start + 300);
}

TEST_CASE("idle buffers are bounded in bytes and in number") {
  auto pool = small_pool(16 * megabyte, 16 * megabyte);
  const auto allocate_and_free = [&](std::size_t count, std::size_t bytes) {
    std::vector<buffer> held(count);
    for (buffer& one : held) one = pool.allocate(bytes);
  };
  allocate_and_free(12, megabyte);
  CHECK(pool.idle_bytes() == 4 * megabyte);
  allocate_and_free(2 * detail::buffer_pool::max_idle_buffers, 256);
  CHECK(pool.idle_bytes() == detail::buffer_pool::max_idle_buffers * 256);
}

TEST_CASE("idle buffers make way before the pool gives up") {
  auto pool = small_pool(16 * megabyte, 15 * megabyte);
  (void)pool.allocate(10 * megabyte);
  CHECK(pool.idle_bytes() == 10 * megabyte);
  const buffer large = pool.allocate(12 * megabyte);
  CHECK(pool.idle_bytes() == 0);
  CHECK_THROWS_WITH(pool.allocate(5 * megabyte), ContainsSubstring("no room"));
  CHECK(pool.allocate(4 * megabyte).size() == 4 * megabyte);
}

TEST_CASE("a buffer larger than the device allows is refused at once") {
  const auto largest = static_cast<std::size_t>(current_device().info().max_allocation_bytes);
  CHECK_THROWS_AS(current_device().allocate(largest + 1), out_of_memory);
  CHECK_THROWS_AS(current_device().allocate(SIZE_MAX), out_of_memory);
  CHECK(device_works());
}

TEST_CASE("SINEW_MEMORY_LIMIT holds to the byte, and the library goes on working") {
  if (passes_in_child({"SINEW_MEMORY_LIMIT=1000000"})) return;
  {
    const buffer first = current_device().allocate(500000);
    const buffer second = current_device().allocate(500000);
    CHECK_THROWS_AS(current_device().allocate(1), out_of_memory);
    CHECK_THROWS_WITH(current_device().allocate(1), ContainsSubstring("SINEW_MEMORY_LIMIT"));
  }
  CHECK(device_works());
}

TEST_CASE("a CPU device whose host has no memory left throws") {
  // A sanitizer's malloc would otherwise end the process instead of failing.
  const std::string may_fail = "SAN_OPTIONS=allocator_may_return_null=1:detect_leaks=0";
  if (!current_device().traits().is_cpu || passes_in_child({"A" + may_fail, "T" + may_fail}))
    return;
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit tight{megabyte, usual.rlim_max};
  bool refused = false;
  setrlimit(RLIMIT_AS, &tight);
  try {
    (void)current_device().allocate(128 * megabyte);
  } catch (const out_of_memory&) {
    refused = true;
  }
  setrlimit(RLIMIT_AS, &usual);
  CHECK(refused);
  CHECK(device_works());
}

}  // namespace
}  // namespace sinew::test
