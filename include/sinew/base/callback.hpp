// A stored lambda.
#pragma once

namespace sinew::detail {

template <class Signature>
class callback;

/// As `std::function`, at a tenth of the instantiations for each lambda. It cannot be copied.
template <class Result, class... Arguments>
class callback<Result(Arguments...)> {
 public:
  callback() = default;
  template <class Lambda>
  callback(Lambda lambda)  // NOLINT(*-explicit-*)
      : lambda_(new Lambda(static_cast<Lambda&&>(lambda))),
        call_([](void* held, Arguments... arguments) -> Result {
          return (*static_cast<Lambda*>(held))(static_cast<Arguments&&>(arguments)...);
        }),
        destroy_([](void* held) { delete static_cast<Lambda*>(held); }) {}
  callback(callback&& other) noexcept
      : lambda_(other.lambda_), call_(other.call_), destroy_(other.destroy_) {
    other.lambda_ = nullptr;
  }
  callback& operator=(callback&&) = delete;
  ~callback() {
    if (lambda_ != nullptr) destroy_(lambda_);
  }

  explicit operator bool() const { return lambda_ != nullptr; }
  Result operator()(Arguments... arguments) const {
    return call_(lambda_, static_cast<Arguments&&>(arguments)...);
  }

 private:
  void* lambda_ = nullptr;
  Result (*call_)(void*, Arguments...) = nullptr;
  void (*destroy_)(void*) = nullptr;
};

}  // namespace sinew::detail
