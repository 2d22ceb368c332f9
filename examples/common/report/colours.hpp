// The colours of the reports.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace app::report {

using rgb = std::array<std::uint8_t, 3>;

/// Evenly spaced colours from the least value to the greatest.
using palette = std::array<std::uint32_t, 6>;

/// Samples of viridis (van der Walt and Smith, CC0), which readers with any colour vision can
/// order.
inline constexpr palette viridis{0x440154, 0x414487, 0x2A788E, 0x22A884, 0x7AD151, 0xFDE725};

/// From paper to ink, for values whose low end means "nothing here".
inline constexpr palette ink{0xF7FAFC, 0xC9DDEC, 0x86B4D6, 0x4482B8, 0x1F4E8C, 0x0B1F45};

/// The colour at `share`, from 0 to 1, of the way along `colours`.
rgb colour_at(const palette& colours, double share);

/// A CSS gradient through `colours`, from left to right.
std::string gradient(const palette& colours);

/// As many as the eye can tell apart.
inline constexpr std::array<std::string_view, 12> category_colours{
    "#2f6fb5", "#ef8a17", "#2e9e5b", "#d33f49", "#8e5fc2", "#8a5a3c",
    "#e377c2", "#19b3c4", "#b5b820", "#1b2a49", "#f3c677", "#9fd8a3"};

/// For the categories past those.
inline constexpr std::string_view other_colour = "#9aa1ad";

/// An entry of a list of class "legend".
std::string legend_entry(std::string_view colour, std::string_view text);

}  // namespace app::report
