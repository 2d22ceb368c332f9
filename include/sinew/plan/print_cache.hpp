// Lowers and prints each distinct kernel of a plan once. A long region repeats a few kernels on
// different arrays, and lowering is most of the time that planning takes.
#pragma once

#include "sinew/kernel/print.hpp"
#include "sinew/schedule/legal.hpp"

namespace sinew::detail {

/// The structure of a kernel, with its arrays and numbers renamed in order of first use. Kernels
/// with equal keys can share one source.
class kernel_signature {
 public:
  lookup_key key;
  list<int> arrays;   ///< the original id of each renamed array
  list<int> numbers;  ///< the original slot of each renamed number

  kernel_signature(const kernel_ir& kernel, const array_table& table) : table_(table) {
    add(kernel);
  }

 private:
  template <class... Field>
  void write(Field... fields) {
    for (const std::int64_t word : {static_cast<std::int64_t>(fields)...}) key.push_back(word);
  }

  void add_array(int id) {
    const int known = arrays.count();
    key.push_back(arrays.include(id));
    if (arrays.count() == known) return;
    const array_info& info = table_[id];
    write(info.type, info.size, info.space, info.between_groups);
    add_array(info.buffer);
  }

  /// A term that was written before is written as its number.
  void add(term value) {
    if (!value) return write(-1);
    if (const int known = seen_[value]) return write(known);
    seen_[value] = ++terms_;
    const reduction& how = value->how;
    write(0, value->kind, value->type, value->op, value->width, value->low, value->high,
          value->operands.count(), value->amounts.count());
    if (how.axes > 0)
      write(how.kind, how.type, how.axes, how.keep, how.wide, how.merging, how.in_order,
            how.segmented, how.products);
    if (value->kind == term_kind::load || value->kind == term_kind::checked ||
        value->kind == term_kind::look_back) {
      add_array(static_cast<int>(value->value));
    } else if (value->kind == term_kind::number) {
      key.push_back(numbers.include(static_cast<int>(value->value)));
    } else {
      key.push_back(value->value);
    }
    for (const amount& each : value->amounts) write(each.value, each.fixed);
    for (const term operand : value->operands) add(operand);
  }

  void add(const schedule& axes) {
    write(axes.count());
    for (const axis_schedule& each : axes) {
      // The binding stops compiling when a field is added, so that none is left out of the key.
      const auto& [axis, chunk, blocks, max_chain, unroll, run_length, shifts_inwards,
                   pragma_unroll, threads, thread_stride, warps, vector, prefetches, literal_extent,
                   single_tile, peel, aligned, rescales_on_demand, staged, staged_iterations,
                   matrix] = each;
      add(axis);
      write(chunk, max_chain, unroll, run_length, shifts_inwards, pragma_unroll, threads,
            thread_stride, vector, prefetches, literal_extent, single_tile, peel, aligned,
            rescales_on_demand, staged_iterations, blocks.count(), staged.count());
      key.append(blocks);
      write(warps, matrix.format, matrix.run, matrix.buffers, matrix.copies);
      add(matrix.row);
      add(matrix.column);
      for (const auto& [source, along, width, max_row_threads, read_across] : staged) {
        add(source);
        add(along);
        write(width, max_row_threads, read_across);
      }
    }
  }

  void add(const list<kernel_step>& steps) {
    write(steps.count());
    for (const kernel_step& step : steps) {
      write(step.kind, step.work.stores.count(), step.part.count(), step.turns);
      for (const auto& [array, axes, position, value, condition, mode] : step.work.stores) {
        add_array(array);
        write(mode, axes.count());
        for (const term each : axes) add(each);
        for (const term each : {position, value, condition}) add(each);
      }
      add(step.work.inner);
      for (const term each : {step.condition, step.counter, step.from, step.to}) add(each);
      using enum step_kind;
      if (step.kind == last_group || step.kind == join_groups || step.kind == swap)
        add_array(step.array);
      step.kind == swap ? add_array(step.other) : write(step.other);
      add(step.body);
      for (const kernel_ir& part : step.part) add(part);
    }
  }

  void add(const kernel_ir& kernel) {
    write(kernel.group_size, kernel.name.size());
    for (const char letter : kernel.name) key.push_back(letter);
    add(kernel.first_group);
    kernel.tickets >= 0 ? add_array(kernel.tickets) : write(-1);
    add(kernel.grid);
    add(kernel.steps);
  }

  const array_table& table_;
  term_table<int> seen_;
  int terms_ = 0;
};

/// Checks, lowers and prints kernels for one device.
class print_cache {
 public:
  printed_kernel operator()(const kernel_ir& kernel, term_pool& pool, const array_table& arrays,
                            const device_traits& traits) {
    const kernel_signature signature(kernel, arrays);
    printed_kernel& known = printed_[signature.key];
    if (known.source.empty()) {
      if (const char* rule = violation(kernel, traits))
        throw error(fmt::format("internal error: a {} kernel has an illegal schedule: {}",
                                kernel.name, rule));
      known = print(lower(kernel, pool, arrays, traits), traits);
      rename(known, signature, true);
    }
    printed_kernel result = known;
    rename(result, signature, false);
    return result;
  }

 private:
  /// Converts the parameters from the plan's ids to the signature's, or back.
  static void rename(printed_kernel& kernel, const kernel_signature& signature, bool to_signature) {
    for (parameter& each : kernel.parameters) {
      const bool is_array = each.from == parameter::source::array;
      if (!is_array && each.from != parameter::source::number) continue;
      const list<int>& ids = is_array ? signature.arrays : signature.numbers;
      each.value = to_signature ? ids.find(static_cast<int>(each.value)) : ids[each.value];
    }
  }

  key_map<printed_kernel> printed_;
};

}  // namespace sinew::detail
