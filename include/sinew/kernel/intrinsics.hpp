// Intrinsics: the calls that lowering inserts, and the device-specific forms of operations. Every
// vendor instruction is named here, beside the portable code that other devices run instead.
#pragma once

#include <array>
#include <cstdint>

#include "sinew/base/device_traits.hpp"
#include "sinew/base/element_type.hpp"
#include "sinew/base/operation.hpp"

namespace sinew::detail {

/// The sources of device helpers. Their placeholders are those of base/operation.hpp, and these: $F
/// is `device_fence`, $S the signed integer as wide as $T, $W the width of a vector, and $P the
/// prefix of its atomic functions.
namespace helper {
// clang-format off
inline constexpr const char* all_groups =
#include "sinew/all_groups.cl"
    ;
inline constexpr const char* async_copies =
#include "sinew/async_copies.cl"
    ;
inline constexpr const char* claimed_shares =
#include "sinew/claimed_shares.cl"
    ;
inline constexpr const char* fetch_ahead =
#include "sinew/fetch_ahead.cl"
    ;
inline constexpr const char* float_extremes =
#include "sinew/float_extremes.cl"
    ;
inline constexpr const char* float_key =
#include "sinew/float_key.cl"
    ;
inline constexpr const char* half_floats =
#include "sinew/half_floats.cl"
    ;
inline constexpr const char* inline_exp =
#include "sinew/inline_exp.cl"
    ;
inline constexpr const char* inline_log =
#include "sinew/inline_log.cl"
    ;
inline constexpr const char* inline_pow =
#include "sinew/inline_pow.cl"
    ;
inline constexpr const char* inline_sigmoids =
#include "sinew/inline_sigmoids.cl"
    ;
inline constexpr const char* inline_trig =
#include "sinew/inline_trig.cl"
    ;
inline constexpr const char* isolated_frexp =
#include "sinew/isolated_frexp.cl"
    ;
inline constexpr const char* last_group =
#include "sinew/last_group.cl"
    ;
inline constexpr const char* mailbox =
#include "sinew/mailbox.cl"
    ;
inline constexpr const char* matrix_units =
#include "sinew/matrix_units.cl"
    ;
inline constexpr const char* redux =
#include "sinew/redux.cl"
    ;
inline constexpr const char* round_to_odd =
#include "sinew/round_to_odd.cl"
    ;
inline constexpr const char* scaled_fmod =
#include "sinew/scaled_fmod.cl"
    ;
inline constexpr const char* straight_bfloat16 =
#include "sinew/straight_bfloat16.cl"
    ;
inline constexpr const char* straight_math =
#include "sinew/straight_math.cl"
    ;
inline constexpr const char* straight_tf32 =
#include "sinew/straight_tf32.cl"
    ;
inline constexpr const char* subgroup =
#include "sinew/subgroup.cl"
    ;
inline constexpr const char* ticket =
#include "sinew/ticket.cl"
    ;
inline constexpr const char* unaligned =
#include "sinew/unaligned.cl"
    ;
inline constexpr const char* warp =
#include "sinew/warp.cl"
    ;
inline constexpr const char* warp_halves =
#include "sinew/warp_halves.cl"
    ;
inline constexpr const char* wide_add =
#include "sinew/wide_add.cl"
    ;
// clang-format on
}  // namespace helper

/// A fence that orders memory between groups. On NVIDIA, OpenCL's own fence does not.
constexpr const char* device_fence(const device_traits& traits) {
  return traits.ptx_level > 0 ? R"(asm volatile("fence.acq_rel.gpu;" ::: "memory"))"
                              : "mem_fence(CLK_GLOBAL_MEM_FENCE)";
}

/// Each comment gives the (operands) and the result. `intrinsic_table` is in the same order.
enum class intrinsic : std::uint8_t {
  local_id,
  group_id,
  any_lane,          ///< (mask): whether any lane of a vector is true
  shuffle,           ///< (32 bits, thread): the value of that thread of the warp
  shuffle_xor,       ///< (32 bits, bits): the value of the thread whose number differs by `bits`
  wide_shuffle,      ///< `shuffle` for 64 bits
  wide_shuffle_xor,  ///< `shuffle_xor` for 64 bits
  warp_sum,          ///< (int): the sum over the warp
  warp_min,          ///< (int): the minimum over the warp
  float_key,         ///< (float): an int with the same order, in which NaN is the least
  high_key_float,    ///< (long): the float whose `float_key` is the high word
  join_words,        ///< (high, low): a long
  high_word,         ///< (long): an int
  low_word,          ///< (long): an int
  prefetch,          ///< (array, position): a hint to the cache; needs `has_prefetch`
  arrives_last,      ///< (counters, position, groups, local scratch): whether this group is last
  join_groups,       ///< (state, position, local scratch): this group's rank and the group count
  await_all_groups,  ///< (state, position, rank, group count): a barrier across the joined groups
  claim_share,       ///< (state, position, core, share): whether this core is to run the share
  finish_share,      ///< (state, position, share)
  await_shares,      ///< (state, position, core): waits for all, and says whether to go on
  leave_shares,      ///< (state, position)
  take_ticket,       ///< (counter, local scratch): the number of groups that took one before
  post,              ///< (mailboxes, position, value): gives the value to other groups
  await,             ///< (mailboxes, position): the value that another group posts there
  mma_f16,  ///< (sums, rows, rows, column): the sums after one slab; lower_matrix.hpp has the twin
  mma_bf16,
  mma_tf32,
  mma_f32,
  mma_f64,
  start_copy,    ///< (local array, position, array, position, is wanted); matrix_copies.hpp
  close_copies,  ///< (0): ends a batch of those
  await_copies,  ///< (count): waits for all but that many batches
  read_squares,  ///< (local array, position, version): a warp's fragments
  read_transposed,
  float_extreme,  ///< ("min" or "max", address space, address, float): an atomic update
  add_in_halves,  ///< (address space, address, long): an atomic addition without 64-bit atomics
};

struct intrinsic_row {
  spelling call;
  /// Set for an instruction of NVIDIA's warps: the helper that defines it in PTX. Other devices get
  /// `helper::subgroup`, and lowering uses local memory where a device has no subgroups either.
  const char* ptx_helper = nullptr;
  bool is_barrier = false;  ///< the call waits for other threads, and then sees their stores
};

inline constexpr std::array intrinsic_table{
    intrinsic_row{"get_local_id(0)"},
    intrinsic_row{"get_group_id(0)"},
    intrinsic_row{"any($0)"},
    intrinsic_row{"as_$T(warp_read(as_uint($0), $1))", helper::warp},
    intrinsic_row{"as_$T(warp_xor(as_uint($0), $1))", helper::warp},
    intrinsic_row{{"as_$T(EACH_HALF(warp_read, $0, $1))", helper::warp_halves}, helper::warp},
    intrinsic_row{{"as_$T(EACH_HALF(warp_xor, $0, $1))", helper::warp_halves}, helper::warp},
    intrinsic_row{"warp_sum($0)", helper::redux},
    intrinsic_row{"warp_min($0)", helper::redux},
    intrinsic_row{{"float_key($0)", helper::float_key}},
    intrinsic_row{{"key_float(as_int2($0).y)", helper::float_key}},
    intrinsic_row{"as_long((int2)($1, $0))"},
    intrinsic_row{"(int)($0 >> 32)"},
    intrinsic_row{"(int)$0"},
    intrinsic_row{{"FETCH_AHEAD($0 + $1)", helper::fetch_ahead}},
    intrinsic_row{{"arrives_last($0 + $1, $2, $3)", helper::last_group}, nullptr, true},
    intrinsic_row{{"join_groups($0 + $1, $2)", helper::all_groups}, nullptr, true},
    intrinsic_row{{"await_all_groups($0 + $1, $2, $3)", helper::all_groups}, nullptr, true},
    intrinsic_row{{"claim_share($0 + $1, $2, $3)", helper::claimed_shares}},
    intrinsic_row{{"finish_share($0 + $1, $2)", helper::claimed_shares}},
    intrinsic_row{{"await_shares($0 + $1, $2)", helper::claimed_shares}, nullptr, true},
    intrinsic_row{{"leave_shares($0 + $1)", helper::claimed_shares}},
    intrinsic_row{{"take_ticket($0, $1)", helper::ticket}, nullptr, true},
    intrinsic_row{{"post_$T($0 + $1, $2)", helper::mailbox}},
    intrinsic_row{{"await_$T($0 + $1)", helper::mailbox}},
    intrinsic_row{{"mma_f16($0, as_uint4($1), as_uint4($2), as_uint4($3))", helper::matrix_units}},
    intrinsic_row{{"mma_bf16($0, as_uint4($1), as_uint4($2), as_uint4($3))", helper::matrix_units}},
    intrinsic_row{{"mma_tf32($0, as_uint4($1), as_uint4($2), as_uint4($3))", helper::matrix_units}},
    intrinsic_row{{"mma_f32($0, $1, $2, $3)", helper::matrix_units}},
    intrinsic_row{{"mma_f64($0, $1, $2, $3)", helper::matrix_units}},
    intrinsic_row{{"start_copy($0 + $1, $2 + $3, $4)", helper::async_copies}},
    intrinsic_row{{"close_copies()", helper::async_copies}},
    intrinsic_row{{"await_copies_$0()", helper::async_copies}},
    intrinsic_row{{"as_$T(read_squares($0 + $1))", helper::async_copies}},
    intrinsic_row{{"as_$T(read_transposed($0 + $1))", helper::async_copies}},
    intrinsic_row{{"$0_$1_$T($2, $3)", helper::float_extremes}},
    intrinsic_row{{"add_in_$0_halves((volatile $0 uint*)($1), $2)", helper::wide_add}},
};
static_assert(intrinsic_table.size() == static_cast<std::size_t>(intrinsic::add_in_halves) + 1);

constexpr const intrinsic_row& row_of(intrinsic which) {
  return intrinsic_table[static_cast<std::size_t>(which)];
}

/// A faster form of an operation on floats, for one kind of device. The portable form is the
/// operation's own row.
struct operation_variant {
  /// A PTX instruction takes scalars, so a vector is computed lane by lane.
  enum class target : std::uint8_t { ptx, ptx_90, cpu, cpu_with_double };
  operation op;
  target on;
  spelling call;
  const char* builds_on = nullptr;  ///< another helper, which the call's own uses

  [[nodiscard]] constexpr bool is_ptx() const { return on == target::ptx || on == target::ptx_90; }

  [[nodiscard]] constexpr bool suits(const device_traits& traits) const {
    return is_ptx() ? traits.ptx_level >= (on == target::ptx ? 1 : 90)
                    : traits.is_cpu && (on == target::cpu || traits.has_double);
  }
};

#define SINEW_ON_CPU(name, source, ...)                                                           \
  {                                                                                               \
    operation::name, operation_variant::target::cpu, {"inline_$T_" #name "($0)", helper::source}, \
        __VA_ARGS__                                                                               \
  }
inline constexpr std::array<operation_variant, 16> operation_variants{{
    {operation::reciprocal,
     operation_variant::target::ptx,
     {"straight_reciprocal($0)", helper::straight_math}},
    {operation::quick_exp2,
     operation_variant::target::ptx,
     {"straight_exp2($0)", helper::straight_math}},
    {operation::sqrt, operation_variant::target::ptx, {"straight_sqrt($0)", helper::straight_math}},
    {operation::normal_sqrt,
     operation_variant::target::ptx,
     {"normal_sqrt($0)", helper::straight_math}},
    {operation::round_to_tf32,
     operation_variant::target::ptx_90,
     {"straight_tf32($0)", helper::straight_tf32}},
    SINEW_ON_CPU(exp, inline_exp),
    SINEW_ON_CPU(exp2, inline_exp),
    SINEW_ON_CPU(tanh, inline_sigmoids, helper::inline_exp),
    SINEW_ON_CPU(erf, inline_sigmoids, helper::inline_exp),
    SINEW_ON_CPU(log, inline_log),
    SINEW_ON_CPU(log2, inline_log),
    SINEW_ON_CPU(log1p, inline_log),
    SINEW_ON_CPU(sin, inline_trig),
    SINEW_ON_CPU(cos, inline_trig),
    SINEW_ON_CPU(tan, inline_trig),
    {operation::pow,
     operation_variant::target::cpu_with_double,
     {"inline_$T_pow($0, $1)", helper::inline_pow},
     helper::inline_log},
}};
#undef SINEW_ON_CPU

/// The variant of `op` for this device, or null.
inline const operation_variant* variant_of(operation op, element_type type,
                                           const device_traits& traits) {
  for (const operation_variant& each : operation_variants) {
    if (each.op == op && type == element_type::f32 && each.suits(traits)) return &each;
  }
  return nullptr;
}

/// Some functions of a CPU's library let one lane of a vector corrupt another. For those, this
/// returns the source of a safe wrapper `isolated_$0_$T`, where $0 is the function. Otherwise null.
inline const char* isolating_helper(operation op, element_type type) {
  using enum operation;
  if (type == element_type::f64 && (op == pow || op == fmod || op == remainder))
    return helper::isolated_frexp;
  return nullptr;
}

}  // namespace sinew::detail
