#include "array.hpp"

#include "evaluate.hpp"
#include "sinew/exec/messages.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

/// A view of so many views is a copy, so that `x = x[::-1]` in a loop takes bounded memory.
constexpr int max_view_depth = 1000;

/// `x` with `next` written to the elements that `part` shows.
node_ref written(const node_ref& x, const view_function& part, const node_ref& next) {
  const node_ref whole = make(op::target{}, *x);
  const node_ref place = part(whole);
  if (!can_fill(place->shape, next->shape))
    refuse_shapes("assignment", "cannot broadcast {} to {}.", next->shape, place->shape);
  if (place->size() == 0) return x;
  const node* under = place.get();
  while (under->has_kind(node_kind::reshape)) under = under->operands[0].get();
  if (under == whole.get()) return reshaped(broadcast_to(next, place->shape), x->shape);
  return make(op::write{}, *x, {x, place, next});
}

}  // namespace

/// Views do not keep their owner alive, or the `a * b` of `(a * b)[0]` could not fuse away. Each
/// owns its elements once the owner is gone.
struct array::family {
  array* owner = nullptr;
  std::uint64_t writes = 0;
  node_ref last{};  ///< The owner's last value, if a view may not have seen it.
};

struct array::path {
  std::shared_ptr<const path> before;
  view_function step;
  lookup_key key;
  int depth = 0;

  node_ref operator()(const node_ref& whole) const {  // NOLINT(misc-no-recursion)
    return step(before ? (*before)(whole) : whole);
  }
};

array::array(node_ref value) : value_(std::move(value)) {
  ++value_->holders;
  ++held_arrays;
}

array::array(array& source, view_function view, lookup_key key) : array(view(source.value())) {
  const int depth = source.path_ ? source.path_->depth + 1 : 0;
  if (depth == max_view_depth) return;
  if (!source.family_) source.family_ = std::make_shared<family>(family{&source});
  family_ = source.family_;
  path_ = std::make_shared<path>(path{source.path_, std::move(view), std::move(key), depth});
  writes_seen_ = family_->writes;
}

array::array(array&& other) noexcept : array(other.value_) {
  family_ = std::move(other.family_);
  path_ = std::move(other.path_);
  writes_seen_ = other.writes_seen_;
}

array::~array() {
  --value_->holders;
  --held_arrays;
  if (!family_ || path_) return;
  family_->owner = nullptr;
  if (family_->writes > 0) family_->last = std::move(value_);
}

void array::hold(node_ref next) {
  ++next->holders;
  --value_->holders;
  value_ = std::move(next);
}

const node_ref& array::value() {
  if (!path_) return value_;
  const array* const owner = family_->owner;
  if (writes_seen_ != family_->writes) {
    hold((*path_)(owner != nullptr ? owner->value_ : family_->last));
    writes_seen_ = family_->writes;
  }
  if (owner == nullptr) {
    family_.reset();
    path_.reset();
  }
  return value_;
}

void array::write(const node_ref& next, const view_function& part) {
  (void)value();
  array& owner = path_ ? *family_->owner : *this;
  if (owner.born_ < tracing.name) {
    throw error(
        "a function that loop, grad or jit traces changes an array from outside it. Pass the "
        "array in, and return its new value.");
  }
  const auto place_in = [&](const node_ref& whole) {
    const node_ref mine = path_ ? (*path_)(whole) : whole;
    return part ? part(mine) : mine;
  };
  owner.hold(path_ || part ? written(owner.value_, place_in, next) : next);
  if (!family_) return;
  if (family_.use_count() == 1) return family_.reset();
  ++family_->writes;
  // A view that kept the old value would keep it from being overwritten in place.
  (void)value();
}

bool array::is_item_of(const array& source, const lookup_key& key) const {
  return path_ && family_ == source.family_ && path_->before == source.path_ && path_->key == key;
}

}  // namespace sinew::detail::lazy
