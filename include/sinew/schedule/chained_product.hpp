// Recognises chained products: sums of products whose left factor, the score, holds reductions of
// its own, as in attention and kernel regression.
#pragma once

#include <optional>

#include "sinew/schedule/tile_matrix.hpp"

namespace sinew::detail {

class chained_product {
 public:
  terms products;  ///< the reductions, which share their axis
  term row;        ///< the grid axis that only the scores vary with
  term column;     ///< the same for the values, which are the right factors

  /// Finds products with more columns than an ordinary tile serves by one evaluation of a score.
  static std::optional<chained_product> find(const phase& work, const terms& grid) {
    const nest_analysis nests(work, grid);
    if (nests.heaviest().points() < tuning::tiled_work || nests.atomic || work.on_demand() ||
        std::ranges::any_of(work.stores, [](const store& each) { return !each.axes.empty(); }))
      return {};
    std::optional<chained_product> best;
    for (const term row : grid) {
      for (const term column : grid) {
        chained_product found{{}, row, column};
        for (const nest& each : nests.nests) {
          if (each.axes.count() == grid.count() + 1 && found.fits(each.reduce))
            found.products.include(each.reduce);
        }
        if (found.gains() && (!best || found.area() > best->area())) best = found;
      }
    }
    return best;
  }

  [[nodiscard]] term summed() const { return products[0]->operands[0]; }

  /// The score of `product`, and then its value.
  [[nodiscard]] terms factors(term product) const {
    terms both = inputs_of(product)[0]->operands;
    if (varies_with(both[0], column)) std::swap(both[0], both[1]);
    return both;
  }

  [[nodiscard]] terms scores() const {
    terms all;
    for (const term each : products) all.include(factors(each)[0]);
    return all;
  }

  /// The bytes that the reductions in the scores read for one row, whatever the key.
  [[nodiscard]] std::int64_t row_bytes() const {
    std::int64_t bytes = 0;
    for (const term reduce : all_under(scores(), term_kind::reduce)) {
      for (const term each : largest_terms(inputs_of(reduce), [&](term part) {
             return !varies_with(part, summed()) && is_loaded_along(part, axes_of(reduce));
           }))
        bytes += varies_with(each, row) ? points_of(axes_of(reduce)) * bytes_of(each->type) : 0;
    }
    return bytes;
  }

  /// Whether matrix units take the product, and each long sum inside it.
  [[nodiscard]] bool suits_matrix_units(const device_traits& traits) const {
    return std::min(extent_of(row), extent_of(column)) > small_extent && products.count() == 1 &&
           std::ranges::all_of(all_under(products, term_kind::reduce), [&](term each) {
             return !is_long(each) || matrix_format_of(each, traits) != matrix_format::none;
           });
  }

 private:
  chained_product(terms all, term rows, term columns)
      : products(std::move(all)), row(rows), column(columns) {}

  static bool is_long(term reduce) { return points_of(axes_of(reduce)) > small_extent; }

  [[nodiscard]] std::int64_t area() const { return points_of({row, column}); }

  /// Blocks change the order of a sum, so it may not be one that is computed elsewhere too.
  [[nodiscard]] bool fits(term reduce) const {
    if (products.count() == tuning::max_chained_products || !is_sum_of_products(reduce) ||
        !is_floating(reduce->type) || reduce->how.is_shared ||
        (!products.empty() && reduce->operands[0] != summed()))
      return false;
    const terms x = factors(reduce);
    return x[0]->reduces && varies_with(x[0], row) && varies_with(x[0], reduce->operands[0]) &&
           !varies_with(x[0], column) && !x[1]->reduces && varies_with(x[1], column) &&
           !varies_with(x[1], row);
  }

  [[nodiscard]] bool gains() const {
    if (products.empty() || extent_of(row) < min_chained_rows) return false;
    const terms inside = all_under(scores(), term_kind::reduce);
    const double served = std::ranges::any_of(inside, is_long) ? cost_model::long_reduction_reuse
                                                               : cost_model::short_reduction_reuse;
    // A sum along several axes would not have the bits that it has in an ordinary tile.
    return static_cast<double>(extent_of(column)) > served &&
           std::ranges::none_of(inside, [](term each) {
             return each->how.keep > 0 || (each->how.axes > 1 && each->how.is_shared);
           });
  }
};

}  // namespace sinew::detail
