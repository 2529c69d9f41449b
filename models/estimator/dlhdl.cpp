// Three modules take a layer at a time from the DDR memory and put it back. Each waits for its
// transfers, so they add to its arithmetic.
#include "models/estimator/dlhdl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/estimator/fitted.hpp"
#include "models/tables.hpp"

namespace kerngauge::models {
namespace {

constexpr double bus_bytes = 16;      // A cycle, on one AXI port.
constexpr double start_cycles = 30;   // Before a transfer's first word arrives.
constexpr double window_taps = 9;     // A thread of the conv module is a 3 x 3 filter.
constexpr double bram_bytes = 4096;   // Without the parity bits.
constexpr double assumed_factor = 2;  // Of the interval. There are no errors to take it from.

/// A data type's bytes, and what one multiply-add of it takes.
struct Word {
  double bytes, dsp, lut;
};
constexpr Word single_type{4, 2, 800};
constexpr Word int8{1, 1, 100};

struct Module {
  double input_memory, output_memory;  ///< In values.
  Word word;
};

struct Configuration {
  double mhz;
  Module conv, fc, adder;
  double input_lanes, output_lanes;  ///< The conv threads, as a grid that is nearly square.
  double feature_limit, fc_threads;
  double bytes_per_cycle;

  [[nodiscard]] double conv_threads() const { return input_lanes * output_lanes; }
};

Module read_module(SettingReader& settings, const std::string& name, const char* input,
                   const char* output) {
  return {settings.size(name + ".InputMemorySize", input),
          settings.size(name + ".OutputMemorySize", output),
          settings.choice(name + ".KernelDataType", "single", {"single", "int8"}) == 0 ? single_type
                                                                                       : int8};
}

Configuration read_configuration(SettingReader& settings, const Board& board) {
  constexpr unsigned most_threads = 1024;
  Configuration chosen{.mhz = settings.number("TargetFrequency", 200, 1, 1000)};
  const double threads = settings.count("conv.ConvThreadNumber", 16, most_threads);
  chosen.input_lanes = std::floor(std::sqrt(threads));
  chosen.output_lanes = std::min(std::floor(threads / chosen.input_lanes), chosen.input_lanes + 1);
  chosen.conv = read_module(settings, "conv", "227x227x3", "227x227x3");
  chosen.feature_limit = settings.size("conv.FeatureSizeLimit", "2048");
  chosen.fc_threads = settings.count("fc.FCThreadNumber", 4, most_threads);
  chosen.fc = read_module(settings, "fc", "25088", "4096");
  chosen.adder = read_module(settings, "adder", "40", "40");
  chosen.bytes_per_cycle =
      std::min(bus_bytes, fitted.memory_share * board.memory_rate / (chosen.mhz * 1e6));
  return chosen;
}

double dlhdl_passes(double amount, double at_once) { return std::ceil(amount / at_once); }

double values_in(const Shape& shape) { return static_cast<double>(shape.size()); }

struct Work {
  double arithmetic_cycles = 0, operations_per_cycle = 1;
  double bytes = 0, transfers = 0;

  [[nodiscard]] double memory_cycles(const Configuration& chosen) const {
    return (bytes / chosen.bytes_per_cycle) + (transfers * start_cycles);
  }
};

/// The traffic with the map cut into that many tiles. None if not even one channel of a tile fits
/// the memories, unless the tiles are single pixels.
std::optional<Work> tiled(const Network& network, const Layer& layer, const Configuration& chosen,
                          double tiles) {
  const Shape& from = network.input_of(layer).shape;
  const Shape& to = layer.shape;
  const double tile = static_cast<double>(to.pixels()) / tiles;
  const auto with_rim = [&](const Slide& slide) {
    const double rim = tiles > 1 ? std::max(0, slide.span() - slide.stride) : 0;
    return 1 + (rim / (std::sqrt(tile) * slide.stride));
  };
  const double read = values_in(from) * with_rim(layer.y) * with_rim(layer.x);
  const auto& [input_memory, output_memory, word] = chosen.conv;
  if (tile > 1 && (read / from.channels / tiles > input_memory || tile > output_memory)) return {};

  const double feature_passes = dlhdl_passes(from.channels, chosen.feature_limit);
  const double in = std::max(dlhdl_passes(read / tiles, input_memory), feature_passes);
  const double out = std::max(dlhdl_passes(values_in(to) / tiles, output_memory),
                              dlhdl_passes(to.channels, chosen.feature_limit));
  double moved = (static_cast<double>(network.weight_count(layer)) * tiles) + read + values_in(to);
  if (!mixes_channels(layer.op)) {
    return Work{.bytes = moved * word.bytes, .transfers = tiles * (in + out)};
  }
  const double readings = in > 1 ? out : 1;
  const double partial_sums = 2 * (feature_passes - 1) * values_in(to);
  moved += ((readings - 1) * read) + partial_sums;
  return Work{.bytes = moved * word.bytes, .transfers = tiles * ((in * readings) + out)};
}

Work on_conv_module(const Network& network, const Layer& layer, const Configuration& chosen) {
  const auto pixels = static_cast<double>(layer.shape.pixels());
  std::optional<Work> best;
  for (std::size_t tiles = 1; tiles < 2 * layer.shape.pixels(); tiles *= 2) {
    const std::optional<Work> work =
        tiled(network, layer, chosen, std::min(static_cast<double>(tiles), pixels));
    if (work && (!best || work->memory_cycles(chosen) < best->memory_cycles(chosen))) best = work;
  }
  Work work = best.value_or(Work{});
  const double groups = layer.groups;
  const double input_steps =
      mixes_channels(layer.op)
          ? dlhdl_passes(network.input_of(layer).shape.channels / groups, chosen.input_lanes)
          : 1;
  work.arithmetic_cycles = pixels * dlhdl_passes(layer.y.kernel, 3) *
                           dlhdl_passes(layer.x.kernel, 3) * groups * input_steps *
                           dlhdl_passes(layer.shape.channels / groups, chosen.output_lanes);
  work.operations_per_cycle = 2 * window_taps * chosen.conv_threads();
  return work;
}

Work on_fc_module(const Network& network, const Layer& layer, const Configuration& chosen) {
  const auto inputs = static_cast<double>(network.terms(layer));
  const double outputs = layer.shape.channels;
  const double in = dlhdl_passes(inputs, chosen.fc.input_memory);
  const double out = dlhdl_passes(outputs, chosen.fc.output_memory);
  const double readings = in > 1 ? out : 1;
  return {.arithmetic_cycles = inputs * dlhdl_passes(outputs, chosen.fc_threads),
          .operations_per_cycle = 2 * chosen.fc_threads,
          .bytes = ((inputs * (outputs + readings)) + outputs) * chosen.fc.word.bytes,
          // A part of the weights comes for each pair of parts.
          .transfers = (in * (out + readings)) + out};
}

/// The DPU's compiler also writes a change of scale as a sum, of one operand.
bool is_join(const Layer& layer) {
  return (layer.op == Op::add || layer.op == Op::multiply) && layer.inputs.size() > 1;
}

Work on_adder(const Layer& layer, const Module& adder) {
  const double size = values_in(layer.shape);
  const auto inputs = static_cast<double>(layer.inputs.size());
  const double lanes = single_type.bytes / adder.word.bytes;
  return {.arithmetic_cycles = dlhdl_passes(size, lanes),
          .operations_per_cycle = lanes,
          .bytes = (inputs + 1) * size * adder.word.bytes,
          .transfers = (inputs * dlhdl_passes(size, adder.input_memory)) +
                       dlhdl_passes(size, adder.output_memory)};
}

std::vector<LayerEstimate> layers_of(const Model& model, const Configuration& chosen) {
  std::vector<LayerEstimate> layers;
  for (const Stage& stage : model.stages) {
    if (stage.host) continue;
    const Network& network = stage.network;
    for (const Layer& layer : network.layers) {
      if (only_names_values(layer)) continue;
      const bool dense = layer.op == Op::conv && layer.shape.pixels() == 1 && layer.groups == 1;
      Work work;
      if (is_join(layer)) {
        work = on_adder(layer, chosen.adder);
      } else {
        work = (dense ? on_fc_module : on_conv_module)(network, layer, chosen);
      }
      const double waiting = work.memory_cycles(chosen);
      const double cycles = work.arithmetic_cycles + waiting;
      layers.push_back({&layer, cycles, work.bytes,
                        network.operations(layer) / (cycles * work.operations_per_cycle),
                        waiting > work.arithmetic_cycles ? "memory" : "compute"});
    }
  }
  return layers;
}

Resources resources_of(const Configuration& chosen, bool with_adder) {
  Resources sum{.dsp = 70, .bram = 80, .lut = 90000};  // The controller and the bus.
  const auto add_memory = [&](double count, const Word& word) {
    constexpr double luts_per_address_bit = 100;
    sum.bram += dlhdl_passes(count * word.bytes, bram_bytes / 2) / 2;
    sum.lut += luts_per_address_bit * std::log2(count);
  };
  const auto add_module = [&](const Module& module, double threads, double taps) {
    sum.dsp += threads * taps * module.word.dsp;
    sum.lut += threads * taps * module.word.lut;
    sum.bram += threads * std::floor(std::sqrt(taps));  // A line buffer for each row of taps.
    add_memory(module.input_memory, module.word);
    add_memory(module.output_memory, module.word);
  };
  add_module(chosen.conv, chosen.conv_threads(), window_taps);
  add_memory(chosen.feature_limit * window_taps * chosen.output_lanes, chosen.conv.word);
  add_module(chosen.fc, chosen.fc_threads, 1);
  if (with_adder) add_module(chosen.adder, 1, 1);
  // A faster clock needs more pipeline stages, each with logic of its own.
  constexpr double share_per_mhz = 0.0002;
  sum.lut = std::round(sum.lut * (1 + (share_per_mhz * chosen.mhz)));
  return sum;
}

}  // namespace

void estimate_dlhdl(const Subject& subject, SettingReader& settings, Estimate& estimate) {
  static const Model stand_in = zoo_model(dlhdl_stand_in);
  const Configuration chosen = read_configuration(settings, *estimate.board);
  estimate.mhz = chosen.mhz;
  estimate.layers = layers_of(subject.row != nullptr ? stand_in : subject.model, chosen);
  estimate.resources = resources_of(
      chosen, std::ranges::any_of(estimate.layers,
                                  [](const LayerEstimate& each) { return is_join(*each.layer); }));
  double cycles = start_cycles;
  for (const LayerEstimate& each : estimate.layers) cycles += each.cycles;
  if (subject.row != nullptr) {
    cycles *= subject.row->operations / stand_in.operations();
    estimate.layers.clear();
  }
  estimate.accelerator_seconds = cycles / (chosen.mhz * 1e6);
  estimate.shared_accelerator_seconds = estimate.accelerator_seconds;
  estimate.fps = 1 / estimate.accelerator_seconds;
  estimate.lowest_fps = estimate.fps / assumed_factor;
  estimate.highest_fps = estimate.fps * assumed_factor;
  estimate.limit = "processor";
}

bool is_dlhdl_setting(const std::string& name) {
  static const Choices all = [] {
    SettingReader defaults({});
    read_configuration(defaults, boards.front());
    return defaults.finish();
  }();
  return std::ranges::count(all, name, &Choices::value_type::first) > 0;
}

std::vector<PublicPoint> dlhdl_points() {
  std::vector<PublicPoint> points;
  for (const Row& row : published_table("dlhdl-points")) {
    const std::string& network = row.at("network");
    const Subject subject{zoo_model(network.empty() ? dlhdl_stand_in : network)};
    const std::string& type = row.at("type");
    const Estimate ours = estimate(subject, Processor::dlhdl,
                                   {{"TargetFrequency", row.at("mhz")},
                                    {"conv.ConvThreadNumber", row.at("conv_threads")},
                                    {"conv.InputMemorySize", row.at("conv_memory")},
                                    {"conv.OutputMemorySize", row.at("conv_memory")},
                                    {"conv.KernelDataType", type},
                                    {"fc.FCThreadNumber", row.at("fc_threads")},
                                    {"fc.KernelDataType", type},
                                    {"adder.KernelDataType", type}});
    const std::string configuration =
        fmt::format("{}, {} + {} threads, {}, {} MHz", type, row.at("conv_threads"),
                    row.at("fc_threads"), row.at("conv_memory"), row.at("mhz"));
    const auto add = [&](const char* quantity, double estimated) {
      if (const std::string& published = row.at(quantity); !published.empty()) {
        points.push_back({configuration, network, quantity, std::stod(published), estimated});
      }
    };
    add("ms", ours.accelerator_seconds * 1e3);
    add("DSP", ours.resources.dsp);
    add("BRAM", ours.resources.bram);
    add("LUT", ours.resources.lut);
  }
  return points;
}

}  // namespace kerngauge::models
