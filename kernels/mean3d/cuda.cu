// The variants on CUDA, and the plain kernels, which have a thread for each voxel.
#include "devices/cuda/compiler.hpp"
#include "kernels/mean3d/cuda_volumes.cuh"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {
namespace {

constexpr unsigned threads = 256, most_blocks_in_y = 65535;

dim3 blocks_for(const Filter& filter, std::size_t slices) {
  return {static_cast<unsigned>(divide_up(filter.slice(), threads)),
          static_cast<unsigned>(std::min<std::size_t>(slices, most_blocks_in_y))};
}

__device__ void for_own_voxels(const Triple& size, int slices, const auto& function) {
  const std::ptrdiff_t in_slice = (std::ptrdiff_t{blockIdx.x} * threads) + threadIdx.x;
  const std::ptrdiff_t slice = std::ptrdiff_t{size.x} * size.y;
  if (in_slice >= slice) return;
  const auto x = static_cast<int>(in_slice % size.x), y = static_cast<int>(in_slice / size.x);
  for (auto z = static_cast<int>(blockIdx.y); z < slices; z += static_cast<int>(gridDim.y)) {
    function(Triple{x, y, z}, (z * slice) + in_slice);
  }
}

/// The offsets on one axis that count for a voxel.
template <bool is_box>
struct Offsets {
  __device__ Offsets(int at, int size, int reach)
      : first(is_box ? -reach : -min(reach, at)),
        last(is_box ? reach : min(reach, size - 1 - at)) {}
  int first, last;
};

__device__ int clamped(int at, int size) { return min(max(at, 0), size - 1); }

/// Rows and slices are summed apart, which keeps a float's rounding small.
template <class T, class Sum, bool is_box>
__global__ void __launch_bounds__(threads)
    convolve(const T* __restrict__ input, const Sum* __restrict__ weights, T* __restrict__ output,
             Triple size, Triple reach, Divider<T, Sum> of_box) {
  for_own_voxels(size, size.z, [&](const Triple& at, std::ptrdiff_t index) {
    const Offsets<is_box> in_x(at.x, size.x, reach.x), in_y(at.y, size.y, reach.y),
        in_z(at.z, size.z, reach.z);
    Sum sum = 0, count = 0;
    for (int dz = in_z.first; dz <= in_z.last; ++dz) {
      Sum of_slice = 0;
      for (int dy = in_y.first; dy <= in_y.last; ++dy) {
        const std::ptrdiff_t row =
            (std::ptrdiff_t{clamped(at.z + dz, size.z)} * size.y) + clamped(at.y + dy, size.y);
        const std::ptrdiff_t taps = ((dz + reach.z) * ((2 * reach.y) + 1)) + dy + reach.y;
        Sum of_row = 0;
        for (int dx = in_x.first; dx <= in_x.last; ++dx) {
          const Sum weight = weights[(taps * ((2 * reach.x) + 1)) + dx + reach.x];
          const Sum term = as_term<Sum>(input[(row * size.x) + clamped(at.x + dx, size.x)]);
          if (is_box || weight != 0) of_row += weight * term;
          count += weight;
        }
        of_slice += of_row;
      }
      sum += of_slice;
    }
    output[index] = (is_box ? of_box : Divider<T, Sum>::by(count, true))(sum);
  });
}

/// Sums along one axis. `from` and `to` point at the slice `first`.
template <char axis, class T, class Sum, class From, class To>
__global__ void __launch_bounds__(threads)
    pass(const From* __restrict__ from, To* __restrict__ to, Triple size, int radius, int first,
         int slices, Divider<T, Sum> divide) {
  constexpr bool in_z = axis == 'z', in_x = axis == 'x';
  const auto along = [](const Triple& triple) {
    if (axis == 'x') return triple.x;
    return axis == 'y' ? triple.y : triple.z;
  };
  const std::ptrdiff_t stride = std::ptrdiff_t{in_x ? 1 : size.x} * (in_z ? size.y : 1);
  const int extent = along(size), reach = min(radius, extent - 1);
  for_own_voxels(size, slices, [&](const Triple& at, std::ptrdiff_t index) {
    const int centre = along(at) + (in_z ? first : 0);
    const auto term = [&](int offset) {
      const From value = from[index + ((clamped(centre + offset, extent) - centre) * stride)];
      return in_z ? as_term<Sum>(value) : static_cast<Sum>(value);
    };
    Sum sum = 0;
    for (int offset = -reach; offset <= reach; ++offset) sum += term(offset);
    if (radius > reach) sum += static_cast<Sum>(radius - reach) * (term(-reach) + term(reach));
    to[index] = in_x ? divide(sum) : static_cast<To>(sum);
  });
}

using Host = std::shared_ptr<HostVolumes>;

template <class P, class T = typename P::Output>
Steps convolution(const P& problem, const Host& host, cuda::Queue& queue) {
  const Volumes volumes(Task(problem), host, queue, dense_placements(problem));
  return with_sum_type(problem, [&]<class Sum>(Sum) {
    const auto weights = on_device(kernel_weights<Sum>(problem), queue);
    return volumes.around([=, &queue] {
      queue.launch(convolve<T, Sum, P::is_box>, blocks_for(problem, problem.depth()), threads,
                   volumes.input<T>(), weights.get(), volumes.output<T>(), problem.size,
                   problem.reach(), P::is_box ? box_divider<T, Sum>(problem) : Divider<T, Sum>{});
    });
  });
}

/// So many slices at a time.
template <class T, class Sum>
Steps three_passes(const Box<T>& box, const Host& host, cuda::Queue& queue, std::size_t slab) {
  const Volumes volumes(Task(box), host, queue, dense_placements(box));
  const auto in_z = queue.allocate<Sum>(slab * box.slice());
  const auto in_y = queue.allocate<Sum>(slab * box.slice());
  return volumes.around([=, &queue] {
    for (std::size_t first = 0; first < box.depth(); first += slab) {
      const std::size_t slices = std::min(slab, box.depth() - first);
      const auto run = [&](auto kernel, const auto* from, auto* to, int radius) {
        queue.launch(kernel, blocks_for(box, slices), threads, from, to, box.size, radius,
                     static_cast<int>(first), static_cast<int>(slices), box_divider<T, Sum>(box));
      };
      const std::size_t start = first * box.slice();
      run(pass<'z', T, Sum, T, Sum>, volumes.input<T>() + start, in_z.get(), box.radius.z);
      run(pass<'y', T, Sum, Sum, Sum>, in_z.get(), in_y.get(), box.radius.y);
      run(pass<'x', T, Sum, Sum, T>, in_y.get(), volumes.output<T>() + start, box.radius.x);
    }
  });
}

struct Convolve {
  template <class P>
  static Steps prepare(Job<P> job, cuda::Queue& queue) {
    return convolution(job.problem, HostVolumes::of(job), queue);
  }
};

struct Separable {
  template <class P, class T = typename P::Output>
  static Steps prepare(Job<P> job, cuda::Queue& queue) {
    return with_sum_type(job.problem, [&]<class Sum>(Sum) {
      return three_passes<T, Sum>(job.problem, HostVolumes::of(job), queue, job.problem.depth());
    });
  }
};

Steps planned(const Task& task, const Plan& plan, const Host& host, cuda::Queue& queue) {
  const Volumes volumes(task, host, queue, plan.placements);
  const std::array scratch{queue.allocate<std::byte>(plan.scratch_bytes[0]),
                           queue.allocate<std::byte>(plan.scratch_bytes[1])};
  const auto table = on_device(plan.table, queue);
  std::vector<cuda::CompiledKernel> kernels;
  kernels.reserve(plan.passes.size());
  for (const Pass& each : plan.passes)
    kernels.emplace_back(queue, each.source, "march", each.label);
  Steps steps = volumes.around([=] {
    const std::array<const std::byte*, 4> buffers{volumes.input<std::byte>(),
                                                  volumes.output<std::byte>(), scratch[0].get(),
                                                  scratch[1].get()};
    for (const auto& [index, blocks, range] : plan.launches) {
      const Pass& each = plan.passes[index];
      kernels[index].launch(static_cast<unsigned>(blocks), each.tiling.threads,
                            buffers.at(each.from), buffers.at(each.to), table.get(), plan.layout,
                            range);
    }
  });
  steps.notes = {{"strategy", plan.strategy}, {"nvrtc", cuda::nvrtc_version()}};
  return steps;
}

template <class P, class T = typename P::Output>
Steps without_nvrtc(const P& problem, const Host& host, cuda::Queue& queue) {
  Steps steps;
  if constexpr (P::is_box) {
    steps = with_sum_type(problem, [&]<class Sum>(Sum) {
      // The two volumes of sums stay within an eighth of input and output.
      const std::size_t slab = problem.depth() * sizeof(T) / (8 * sizeof(Sum));
      return three_passes<T, Sum>(problem, host, queue, std::max<std::size_t>(slab, 1));
    });
  } else {
    steps = convolution(problem, host, queue);
  }
  steps.notes["caveat"] =
      "tuned compiles its kernels with NVRTC, which is not installed, so it ran separable for a "
      "box, or convolve for an ellipsoid; install the CUDA toolkit's libnvrtc";
  return steps;
}

struct Tuned {
  template <class P>
  static Steps prepare(Job<P> job, cuda::Queue& queue) {
    const Gpu gpu{.multiprocessors = static_cast<int>(queue.multiprocessors())};
    return whole_or_in_slabs(Task(job.problem), HostVolumes::of(job), queue,
                             [&](const Task& task, const Host& host, Queue& lane) {
                               auto& own = dynamic_cast<cuda::Queue&>(lane);
                               if (cuda::nvrtc_version().empty())
                                 return without_nvrtc(P{task}, host, own);
                               if (const std::optional<Plan> plan = plan_for(task, gpu))
                                 return planned(task, *plan, host, own);
                               return as_stand_in(convolution(P{task}, host, own));
                             });
  }
};

const bool added = add_for<Convolve, Box, Ellipsoid>("convolve") &&
                   add_for<Separable, Box>("separable") && add_for<Tuned, Box, Ellipsoid>("tuned");

}  // namespace
}  // namespace kerngauge::mean3d
