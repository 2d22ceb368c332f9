// Device memory that goes back to its pool.
#pragma once

#include <cstddef>
#include <utility>

#include "sinew/runtime/opencl.hpp"

namespace sinew::detail {

class buffer_pool;

/// May be destroyed while queued commands still use it: the next owner's come after them.
class buffer {
 public:
  buffer() = default;
  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~buffer() {
    if (memory_ != nullptr) give_back();
  }

  /// Null for 0 bytes. A reference, so that its address can be a kernel's argument.
  [[nodiscard]] const cl_mem& handle() const { return memory_; }
  /// The bytes asked for.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The memory is a caller's, and never enters the pool.
  [[nodiscard]] bool borrowed() const { return memory_ != nullptr && capacity_ == 0; }

 private:
  friend buffer_pool;

  buffer(buffer_pool* pool, cl_mem memory, std::size_t size, std::size_t capacity)
      : pool_(pool), memory_(memory), size_(size), capacity_(capacity) {}

  void swap(buffer& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }
  void give_back() noexcept;

  buffer_pool* pool_ = nullptr;
  cl_mem memory_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace sinew::detail
