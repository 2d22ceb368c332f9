// The device helpers in cl/sinew/, and the calls that need each one.
#pragma once

#include <array>
#include <string_view>

namespace sinew::detail {

struct device_helper {
  std::array<std::string_view, 3> triggers;  ///< spellings that contain one of these need it
  /// $T and $U are as in spellings. $A is `any` of a vector, and $F a fence between groups.
  std::string_view source;
};

inline constexpr std::array device_helpers{device_helper{
                                               {"divide_$T"},
#include "sinew/divide.cl"
                                           },
                                           device_helper{
                                               {"modulo_$T"},
#include "sinew/modulo.cl"
                                           },
                                           device_helper{
                                               {"power_$T"},
#include "sinew/power.cl"
                                           },
                                           device_helper{
                                               {"random_$T"},
#include "sinew/random.cl"
                                           },
                                           device_helper{
                                               {"inline_$T_exp"},
#include "sinew/inline_exp.cl"
                                           },
                                           device_helper{
                                               {"quick_exp2_$T"},
#include "sinew/quick_exp2.cl"
                                           },
                                           device_helper{
                                               {"warp_xor", "warp_read"},
#include "sinew/warp.cl"
                                           },
                                           device_helper{
                                               {"warp_sum", "warp_min", "float_key"},
#include "sinew/redux.cl"
                                           },
                                           device_helper{
                                               {"await_all_groups"},
#include "sinew/all_groups.cl"
                                           },
                                           device_helper{
                                               {"straight_"},
#include "sinew/straight_math.cl"
                                           },
                                           device_helper{
                                               {"unaligned_$T"},
#include "sinew/unaligned.cl"
                                           },
                                           device_helper{
                                               {"FETCH_AHEAD"},
#include "sinew/fetch_ahead.cl"
                                           },
                                           device_helper{
                                               {"arrives_last"},
#include "sinew/last_group.cl"
                                           }};

}  // namespace sinew::detail
