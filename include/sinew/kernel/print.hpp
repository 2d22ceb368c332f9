// The printer turns instructions into OpenCL C 1.2.
#pragma once

#include <string>

#include "sinew/kernel/hazards.hpp"
#include "sinew/kernel/print_term.hpp"

namespace sinew::detail {

struct printed_kernel {
  std::string name;
  std::string source;
  list<parameter> parameters;
  std::int64_t local_bytes = 0;
  bool uses_double = false;
  bool uses_int64_atomics = false;
  std::string options{};        ///< for the driver's compiler
  int subgroup_size = 0;        ///< the size that the code assumes, or 0
  std::int64_t iterations = 0;  ///< see `count_iterations`
};

class printer {
 public:
  printer(const lowered_kernel& kernel, const device_traits& traits)
      : kernel_(kernel),
        names_(kernel.arrays, needs_wide_indices(kernel.body)),
        expression_(names_, kernel.arrays, traits),
        traits_(traits) {}

  printed_kernel run() {
    // PoCL adds no barriers below a branch on the work-item's id.
    if (must_avoid_barriers()) line("  ", "if (get_local_id(0) != 0) return;");
    print(kernel_.body, "  ");
    printed_kernel result{
        .name = std::string(kernel_.name), .source = {}, .parameters = names_.parameters()};
    std::string head = signature();
    for (const int id : names_.scratch()) {
      const array_info& array = kernel_.arrays[id];
      const bool local = array.space == memory_space::local;
      head += fmt::format("  {}{}{} {}[{}] __attribute__((aligned(64)));\n",
                          local ? expression_.shared_qualifier() : "", local ? "local " : "",
                          names_.stored_type(array.type), names_.array(id), array.size);
      if (local) result.local_bytes += divide_up(array.size * bytes_of(array.type), 64) * 64;
    }
    if (expression_.uses_subgroups()) {
      const subgroup_traits& subgroups = traits_.subgroups;
      result.subgroup_size = subgroups.size;
      result.options = fmt::format("-cl-std=CL{}.0 {}", subgroups.language,
                                   subgroups.has_shuffles ? "-DSINEW_SHUFFLES " : "");
      if (subgroups.has_required_size)
        head.insert(
            0, fmt::format("__attribute__((intel_reqd_sub_group_size({})))\n", subgroups.size));
      if (!subgroups.has_shuffles) {
        head += fmt::format("  local uint exchanged[{}];\n", kernel_.group_size);
        result.local_bytes += std::int64_t{4} * kernel_.group_size;
      }
    }
    if (traits_.faults.breaks_branched_barriers && has_barrier_ &&
        has_branched_barrier(kernel_.body))
      result.options += "-cl-opt-disable";
    result.iterations = count_iterations(kernel_.body);
    result.uses_double = names_.uses_double();
    result.uses_int64_atomics = wide_atomics_;
    // Contraction would round one formula in two ways, depending on the code around it.
    result.source = "#pragma OPENCL FP_CONTRACT OFF\n";
    if (result.uses_double) result.source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (wide_atomics_) {
      result.source += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n";
      result.source += "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
    }
    for (const std::string& helper : expression_.helpers()) result.source += '\n' + helper;
    result.source += '\n' + head + text_ + "}\n";
    return result;
  }

 private:
  /// The partial sums of an index are not checked, so the limit for 32 bits leaves one bit spare.
  static bool needs_wide_indices(const list<instruction>& body) {
    constexpr std::int64_t limit = std::int64_t{1} << 30;
    const auto wide = [](term value) {
      return value->type == element_type::index && value->high != unbounded &&
             (value->high > limit || value->low < -limit);
    };
    for (const instruction& each : body) {
      for (const term value : each.operands) {
        if (wide(value) || std::ranges::any_of(value->operands, wide)) return true;
      }
      if (needs_wide_indices(each.body)) return true;
    }
    return false;
  }

  [[nodiscard]] bool must_avoid_barriers() const {
    return traits_.faults.repeats_single_items && kernel_.group_size == 1;
  }

  std::string signature() {
    std::string list;
    for (const parameter& each : names_.parameters()) {
      list += list.empty() ? "\n    " : ",\n    ";
      if (each.from != parameter::source::array) {
        list += fmt::format("{} {}", names_.stored_type(each.type), names_.name(each));
        continue;
      }
      const array_info& array = kernel_.arrays[each.value];
      const bool written = written_.contains(static_cast<int>(each.value));
      // Threads communicate through a written array, which `restrict` would forbid.
      list += fmt::format("{}global {}*{} {}",
                          array.between_groups ? "volatile "
                          : written            ? expression_.shared_qualifier()
                                               : "const ",
                          names_.stored_type(array.type),
                          array.between_groups || (written && has_barrier_) ? "" : " restrict",
                          names_.name(each));
    }
    // A kernel for groups of one thread has its own vectors already.
    const bool stays_scalar = traits_.faults.crashes_in_vectoriser && kernel_.group_size == 1;
    return fmt::format("{}__attribute__((reqd_work_group_size({}, 1, 1)))\nkernel void {}({}) {{\n",
                       stays_scalar ? "__attribute__((intel_vec_len_hint(1)))\n" : "",
                       kernel_.group_size, kernel_.name, list);
  }

  void line(const std::string& indent, const std::string& code) { text_ += indent + code + '\n'; }

  void print(const list<instruction>& body, const std::string& indent) {
    for (const instruction& each : body) print(each, indent);
  }

  void print(const instruction& s, const std::string& indent) {
    const terms& x = s.operands;
    switch (s.kind) {
      case instruction_kind::let:
        return let(x[0], indent);
      case instruction_kind::declare: {
        const std::string value = names_(x[1], x[0]->width);
        return line(indent, fmt::format("{} {} = {};", names_.type(x[0]->type, x[0]->width),
                                        names_.introduce(x[0], "state"), value));
      }
      case instruction_kind::assign:
        return line(indent, fmt::format("{} = {};", names_(x[0]), names_(x[1], x[0]->width)));
      case instruction_kind::store:
        return print_store(s, indent);
      case instruction_kind::loop: {
        const std::string from = names_(x[1]);
        const std::string to = names_(x[2]);
        if (s.width > 1) line(indent, fmt::format("#pragma unroll {}", s.width));
        line(indent, fmt::format("for ({0} {1} = {2}; {1} < {3}; ++{1}) {{",
                                 names_.type(x[0]->type), names_.introduce(x[0], "i"), from, to));
        break;
      }
      case instruction_kind::branch:
        line(indent, fmt::format("if ({}) {{", names_(x[0])));
        break;
      case instruction_kind::break_unless:
        return line(indent, fmt::format("if (!{}) break;", names_(x[0])));
      case instruction_kind::return_unless:
        return line(indent, fmt::format("if (!{}) return;", names_(x[0])));
      case instruction_kind::swap: {
        const std::string first = names_(x[0]);
        written_.append({static_cast<int>(x[0]->value), static_cast<int>(x[1]->value)});
        return line(
            indent,
            fmt::format("{{ global {0}* const kept = {1}; {1} = {2}; {2} = kept; }}",
                        names_.stored_type(kernel_.arrays[x[0]->value].type), first, names_(x[1])));
      }
      case instruction_kind::barrier:
        if (must_avoid_barriers()) return;
        has_barrier_ = true;
        return line(indent, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    }
    names_.in_scope([&] { print(s.body, indent + "  "); });
    line(indent, "}");
  }

  void let(term value, const std::string& indent) {
    const std::string expression = expression_(value);
    has_barrier_ |= value->kind == term_kind::call && row_of(intrinsic_of(value)).is_barrier;
    const std::string name = names_.introduce(value, "v");
    // The variable is not `const`, because Clang re-evaluates those at each use, in exponential
    // time.
    line(indent,
         fmt::format("{} {} = {};", names_.type(value->type, value->width), name, expression));
    if (value->kind != term_kind::checked) return;
    written_.include(static_cast<int>(value->value));
    line(indent, fmt::format("if (!{}({})) {}[{}] = 1;", value->width > 1 ? "all" : "", name,
                             names_.array(static_cast<int>(value->value)), value->low));
  }

  std::string store_lane(const instruction& s, int lane) {
    const term position = s.operands[0];
    const element_type type = kernel_.arrays[s.array].type;
    const bool contiguous = position->width < s.width;
    const std::string at =
        names_.lane(position, lane) + (contiguous ? fmt::format(" + {}", lane) : "");
    const std::string value =
        names_.lane(s.operands[1], lane) + (type == element_type::boolean ? " != 0" : "");
    const std::string array = names_.array(s.array);
    if (s.mode == write_mode::exchange)
      return fmt::format("atomic_xchg({} + {}, {});", array, at, value);
    if (!is_reduction(s.mode))
      return fmt::format("{}[{}] {} {};", array, at, adds_plainly(s.mode) ? "+=" : "=", value);
    return atomic_store(s, array + " + " + at, fmt::format("{}[{}]", array, at), value);
  }

  /// The atomic form of the store `s`, for the `element` at `address`.
  std::string atomic_store(const instruction& s, const std::string& address,
                           const std::string& element, const std::string& value) {
    const element_type type = kernel_.arrays[s.array].type;
    const bool is_local = kernel_.arrays[s.array].space == memory_space::local;
    const std::string space = is_local ? "local" : "global";
    const bool adds = s.mode == write_mode::add, raises = s.mode == write_mode::maximum;
    const std::string name = adds ? "add" : raises ? "max" : "min";
    if (is_local && kernel_.group_size == 1 && !is_floating(type)) {
      return adds ? expression_.expand("$0 = as_$T(as_$U($0) + as_$U($1));", type, 1,
                                       {element, value})
                  : fmt::format("{0} = {1}({0}, {2});", element, name, value);
    }
    // Local memory has no 64-bit addition, even where a driver offers one.
    if (adds && bytes_of(type) == 8 && (is_local || !traits_.has_int64_atomics))
      return expression_.expand(intrinsic::add_in_halves, type, {space, address, value}) + ';';
    wide_atomics_ |= bytes_of(type) == 8;
    const std::string update =
        is_floating(type)
            ? expression_.expand(intrinsic::float_extreme, type, {name, space, address, value})
            : expression_.expand("$P_$0($1, $2)", type, 1, {name, address, value});
    // A minimum or maximum soon stops changing, and a read costs far less than an atomic. On a
    // device that orders groups, the read returns a value that the element once had.
    if (adds || !traits_.orders_groups) return update + ';';
    // Equal floats may be zeros of two signs, and the result must not depend on which came first.
    return fmt::format("if (!({} {}{} {})) {};", element, raises ? '>' : '<',
                       is_floating(type) ? "" : "=", value, update);
  }

  std::string stored_vector(const instruction& s) {
    const std::string value = names_(s.operands[1], s.width);
    return s.operands[1]->type == element_type::boolean
               ? fmt::format("convert_uchar{}(-{})", s.width, value)
               : value;
  }

  std::string store_vector(const instruction& s, const std::string& value) {
    const std::string target =
        expression_.vector_lvalue(s.array, s.operands[0], s.width, access_kind::write);
    const int words = expression_.words_in_access(s.array, s.width);
    if (!target.empty())
      return fmt::format("{} = {};", target,
                         words > 0 ? fmt::format("as_uint{}({})", words, value) : value);
    return fmt::format("vstore{}({}, 0, {} + {});", s.width, value, names_.array(s.array),
                       names_(s.operands[0]));
  }

  void print_store(const instruction& s, const std::string& indent) {
    written_.include(s.array);
    const term condition = s.operands[2];
    const auto when = [&](int lane) {
      return is_true(condition) ? "" : fmt::format("if ({}) ", names_.lane(condition, lane));
    };
    const bool whole = s.operands[0]->width < s.width && !kernel_.arrays[s.array].between_groups &&
                       (condition->width == 1 || s.tail_mask);
    if (whole) {
      const std::string value = stored_vector(s);
      // No other thread writes a private array, so the masked lanes can be stored back unchanged.
      if (condition->width > 1 && kernel_.arrays[s.array].space == memory_space::registers) {
        const std::string mask =
            expression_.selector(condition, in_memory(kernel_.arrays[s.array].type));
        return line(
            indent,
            store_vector(s, fmt::format("select({}, {}, {})",
                                        expression_.load_vector(s.array, s.operands[0], s.width),
                                        value, mask)));
      }
      line(indent, when(0) + store_vector(s, value));
      if (condition->width == 1) return;
      // Only the last vector of an axis is masked. A loop keeps the code of this rare path short.
      line(indent, "else {");
      line(indent,
           fmt::format("  {} values[{}];", names_.stored_type(s.operands[1]->type), s.width));
      line(indent, fmt::format("  int wanted[{}];", s.width));
      line(indent, fmt::format("  vstore{}({}, 0, values);", s.width, value));
      line(indent, fmt::format("  vstore{}({}, 0, wanted);", s.width, names_(condition)));
      line(indent,
           fmt::format("  for (int k = {}; k >= 0 && wanted[k]; --k) {}[{} + k] = values[k];",
                       s.width - 1, names_.array(s.array), names_(s.operands[0])));
      return line(indent, "}");
    }
    for (int lane = 0; lane < s.width; ++lane) {
      const std::string guard = when(lane);
      line(indent, guard + store_lane(s, lane));
    }
  }

  const lowered_kernel& kernel_;
  symbols names_;
  term_printer expression_;
  const device_traits& traits_;
  std::string text_;
  list<int> written_;
  bool wide_atomics_ = false;
  bool has_barrier_ = false;
};

inline printed_kernel print(const lowered_kernel& kernel, const device_traits& traits) {
  return printer(kernel, traits).run();
}

}  // namespace sinew::detail
