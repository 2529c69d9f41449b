// Ops that make constants and shapes, or only move values.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

Tensor constant(const Call& call) {
  if (call.node.numbers.size() != 1) throw UsageError("has no dense tensor of numbers");
  return call.node.numbers.begin()->second;
}

Tensor constant_of_shape(const Call& call) {
  return expanded(reshaped(call.node.numbers.empty() ? scalar_of(0) : constant(call), {}),
                  call[0].wholes());
}

/// The places that a slice takes from an axis, as Python would.
Dims slice_places(std::int64_t length, std::int64_t start, std::int64_t end, std::int64_t step) {
  if (step == 0) throw UsageError("has a step of 0");
  if (length == 0) return {};
  const auto within = [&](std::int64_t place, std::int64_t least) {
    return std::clamp(place < 0 ? place + length : place, least, step > 0 ? length : length - 1);
  };
  start = within(start, 0);
  end = within(end, step > 0 ? 0 : -1);
  const std::int64_t count = (end - start + step + (step > 0 ? -1 : 1)) / step;
  return counting(std::max<std::int64_t>(count, 0), start, step);
}

Tensor shape_tensor(const Call& call) {
  const std::int64_t rank = call[0].rank();
  return taken(list_of(call[0].dims), 0,
               slice_places(rank, call.node.whole("start", 0), call.node.whole("end", rank), 1));
}

Tensor range_tensor(const Call& call) {
  const float start = call[0].scalar(), step = call[2].scalar();
  const Dims dims =
      scalar_of(std::fmax(std::ceil((call[1].scalar() - start) / step), 0.0F)).wholes();
  return computed(dims, call[0].type, true, [&](float* out) {
    for (std::int64_t i = 0; i < dims[0]; ++i) out[i] = start + (static_cast<float>(i) * step);
  });
}

Tensor reshape(const Call& call) {
  Dims dims = call[1].wholes();
  for (std::size_t i = 0; i < dims.size() && call.node.whole("allowzero", 0) == 0; ++i) {
    if (dims[i] == 0) dims[i] = call[0].dims[call[0].axis(static_cast<std::int64_t>(i))];
  }
  if (const auto rest = std::ranges::find(dims, -1); rest != dims.end()) {
    *rest = 1;
    *rest = call[0].size() / std::max<std::int64_t>(count_of(dims), 1);
  }
  return reshaped(call[0], dims);
}

Tensor flatten(const Call& call) {
  const Dims& dims = call[0].dims;
  const std::int64_t axis = call.node.whole("axis", 1);
  const auto middle =
      dims.begin() +
      (axis == call[0].rank() ? axis : static_cast<std::int64_t>(call[0].axis(axis)));
  return reshaped(call[0], {count_of({dims.begin(), middle}), count_of({middle, dims.end()})});
}

Tensor squeeze(const Call& call) {
  Dims dims = call[0].dims;
  const Dims axes = call.wholes(1, "axes");
  for (const std::int64_t axis : axes) dims[call[0].axis(axis)] = -1;
  std::erase(dims, axes.empty() ? 1 : -1);
  return reshaped(call[0], dims);
}

Tensor unsqueeze(const Call& call) {
  const Dims axes = call.wholes(1, "axes");
  Tensor wider{Dims(call[0].dims.size() + axes.size(), -1)};
  for (const std::int64_t axis : axes) wider.dims[wider.axis(axis)] = 1;
  for (const std::int64_t length : call[0].dims) *std::ranges::find(wider.dims, -1) = length;
  return reshaped(call[0], wider.dims);
}

Tensor concatenated(const Call& call) {
  const std::size_t axis = call[0].axis(call.node.whole("axis", 1));
  Dims dims = call[0].dims;
  for (std::size_t i = 1; i < call.node.inputs.size(); ++i) {
    Dims other = call[i].dims;
    if (other.size() == dims.size()) other[axis] = dims[axis] += other[axis];
    if (other != dims) {
      throw UsageError(fmt::format("cannot join {} and {} along axis {}", dims_text(call[0].dims),
                                   dims_text(call[i].dims), axis));
    }
  }
  return computed(dims, call[0].type, call.known(), [&](float* out) {
    const std::int64_t slices = count_of({dims.begin(), dims.begin() + static_cast<int>(axis)});
    const std::int64_t stride = count_of(dims) / slices;
    for (std::size_t i = 0; i < call.node.inputs.size(); ++i) {
      const float* const from = call[i].values->data();
      const std::int64_t run = call[i].size() / slices;
      for (std::int64_t slice = 0; slice < slices; ++slice)
        std::copy_n(from + (slice * run), run, out + (slice * stride));
      out += run;
    }
  });
}

Tensor sliced(const Call& call) {
  const Dims starts = call.wholes(1, "starts"), ends = call.wholes(2, "ends");
  const Dims axes = call.wholes(3, "axes", counting(std::ssize(starts)));
  const Dims steps = call.wholes(4, "steps", Dims(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size())
    throw UsageError("has different numbers of starts, ends, axes and steps");
  Tensor result = call[0];
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t axis = result.axis(axes[i]);
    result = taken(result, axis, slice_places(result.dims[axis], starts[i], ends[i], steps[i]));
  }
  return result;
}

Tensor gathered(const Call& call) {
  const std::size_t axis = call[0].axis(call.node.whole("axis", 0));
  Dims dims = call[0].dims, places = call[1].wholes();
  if (dims[axis] > largest_exact)
    throw UsageError(fmt::format("gathers from an axis of more than {}", largest_exact));
  for (std::int64_t& place : places) {
    if (place < -dims[axis]) throw UsageError("reads before the start of an axis");
    if (place < 0) place += dims[axis];
  }
  dims.insert(dims.erase(dims.begin() + static_cast<int>(axis)), call[1].dims.begin(),
              call[1].dims.end());
  return reshaped(taken(call[0], axis, places), dims);
}

Tensor scattered(const Call& call) {
  const Tensor &data = call[0], &indices = call[1];
  const std::int64_t depth = indices.dims[indices.axis(-1)];
  if (call.node.word("reduction", "none") != "none" || depth < 1 || depth > data.rank())
    throw UsageError("has a reduction, or indices that do not fit");
  const Dims places = indices.wholes();
  const std::int64_t count = indices.size() / depth,
                     run = count_of({data.dims.begin() + depth, data.dims.end()});
  const Tensor updates = reshaped(call[2], {count, run});
  return computed(data.dims, data.type, call.known(), [&](float* out) {
    std::ranges::copy(*data.values, out);
    auto place = places.begin();
    for (std::int64_t i = 0; i < count; ++i) {
      std::int64_t slice = 0;
      for (auto length = data.dims.begin(); length != data.dims.begin() + depth;
           ++length, ++place) {
        if (*place < -*length || *place >= *length) throw UsageError("writes outside its tensor");
        slice = (slice * *length) + ((*place + *length) % *length);
      }
      std::copy_n(updates.values->begin() + (i * run), run, out + (slice * run));
    }
  });
}

Tensor tiled(const Call& call) {
  const Dims repeats = call[1].wholes();
  Tensor result = call[0];
  if (repeats.size() != result.dims.size()) throw UsageError("needs a count for each axis");
  for (std::size_t axis = 0; axis < repeats.size(); ++axis) {
    Dims places = counting(count_of({result.dims[axis], repeats[axis]}));
    for (std::int64_t& place : places) place %= result.dims[axis];
    result = taken(result, axis, places);
  }
  return result;
}

/// What a place outside an axis shows, or -1 for the constant.
std::int64_t padded_place(std::int64_t place, std::int64_t length, const std::string& mode) {
  const auto wrapped = [&](std::int64_t period) { return ((place % period) + period) % period; };
  if (place >= 0 && place < length) return place;
  if (mode == "constant" || length == 0) return -1;
  if (mode == "edge" || length == 1) return place < 0 ? 0 : length - 1;
  if (mode == "wrap") return wrapped(length);
  if (mode == "reflect") return length - 1 - std::abs(wrapped(2 * (length - 1)) - (length - 1));
  throw UsageError(fmt::format("has the mode '{}'", mode));
}

Tensor padded(const Call& call) {
  const Dims pads = pads_of(call);
  const std::string mode = call.node.word("mode", "constant");
  const float filler = call.input_or(2, call.node.real("value", 0)).scalar();
  Tensor result = call[0];
  for (std::size_t axis = 0; axis < result.dims.size(); ++axis) {
    const std::int64_t length = result.dims[axis];
    Dims places = counting(pads[axis] + length + pads[axis + result.dims.size()], -pads[axis]);
    for (std::int64_t& place : places) place = padded_place(place, length, mode);
    result = taken(result, axis, places, filler);
  }
  return result;
}

std::int64_t block_side(const Call& call) {
  const std::int64_t side = call.node.whole("blocksize", 0);
  if (call[0].rank() != 4 || side < 1 || side > call[0].size())
    throw UsageError(fmt::format("has blocks of {} for {}", side, dims_text(call[0].dims)));
  return side;
}

Tensor depth_to_space(const Call& call) {
  const std::int64_t side = block_side(call);
  const Dims& in = call[0].dims;
  const std::int64_t channels = in[1] / side / side;
  const Tensor blocks =
      call.node.word("mode", "DCR") == "CRD"
          ? transposed(reshaped(call[0], {in[0], channels, side, side, in[2], in[3]}),
                       {0, 1, 4, 2, 5, 3})
          : transposed(reshaped(call[0], {in[0], side, side, channels, in[2], in[3]}),
                       {0, 3, 4, 1, 5, 2});
  return reshaped(blocks, {in[0], channels, in[2] * side, in[3] * side});
}

Tensor space_to_depth(const Call& call) {
  const std::int64_t side = block_side(call);
  const Dims& in = call[0].dims;
  const Tensor blocks = reshaped(call[0], {in[0], in[1], in[2] / side, side, in[3] / side, side});
  return reshaped(transposed(blocks, {0, 3, 5, 1, 2, 4}),
                  {in[0], in[1] * side * side, in[2] / side, in[3] / side});
}

}  // namespace

Dims transpose_order(const Call& transpose) {
  const std::int64_t rank = transpose[0].rank();
  return transpose.node.wholes("perm", counting(rank, rank - 1, -1));
}

Dims pads_of(const Call& pad) {
  const Dims given = pad.wholes(1, "pads"), axes = pad.wholes(3, "axes", counting(pad[0].rank()));
  if (given.size() != 2 * axes.size()) throw UsageError("needs two widths for each axis");
  const std::size_t rank = pad[0].dims.size();
  Dims pads(2 * rank);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    pads[pad[0].axis(axes[i])] = given[i];
    pads[rank + pad[0].axis(axes[i])] = given[axes.size() + i];
  }
  return pads;
}

std::vector<Tensor> split_parts(const Call& call) {
  const std::size_t axis = call[0].axis(call.node.whole("axis", 0));
  const std::int64_t length = call[0].dims[axis], count = std::ssize(call.node.outputs);
  Dims even(call.node.outputs.size(), (length + count - 1) / count);
  even.back() += length - (count * even.back());
  std::vector<Tensor> parts;
  std::int64_t start = 0;
  for (const std::int64_t size : call.wholes(1, "split", even)) {
    parts.push_back(taken(call[0], axis, counting(size, start)));
    start += size;
  }
  if (start != length || std::ssize(parts) != count)
    throw UsageError(fmt::format("has parts that do not divide {} among its outputs", length));
  return parts;
}

const OpTable& movement_ops() {
  static const OpTable table{
      {"Concat", concatenated},
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"DepthToSpace", depth_to_space},
      {"Expand", [](const Call& call) { return expanded(call[0], call[1].wholes()); }},
      {"Flatten", flatten},
      {"Gather", gathered},
      {"Pad", padded},
      {"Range", range_tensor},
      {"Reshape", reshape},
      {"ScatterND", scattered},
      {"Shape", shape_tensor},
      {"Size", [](const Call& call) { return reshaped(list_of({call[0].size()}), {}); }},
      {"Slice", sliced},
      {"SpaceToDepth", space_to_depth},
      {"Squeeze", squeeze},
      {"Tile", tiled},
      {"Transpose", [](const Call& call) { return transposed(call[0], transpose_order(call)); }},
      {"Unsqueeze", unsqueeze}};
  return table;
}

}  // namespace kerngauge::models::onnx
