// Builds opencl.cl for the device, and sizes its launches from the device's limits.
#include <fmt/format.h>

#include <cmath>

#include "devices/opencl/queue.hpp"
#include "kernels/nbody/nbody.hpp"
#include "kernels/nbody/opencl.cl.hpp"

namespace kerngauge::nbody {
namespace {

constexpr std::size_t tile_length = 256;  // 8 KiB in fp64; OpenCL 1.2 promises 32.

/// Bodies in each work-item: a processor's widest vector, or what a GPU's registers hold well.
template <class T>
std::size_t bodies_per_item(const opencl::Queue& queue) {
  if (queue.is_processor()) return 16;
  return sizeof(T) == 4 ? 8 : 2;
}

template <class T>
bool squares_fit_float(const State<T>& state) {
  return std::ranges::all_of(state.positions, [](const Quad<T>& p) {
    return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) < T(1e18);
  });
}

template <class T>
class Step {
 public:
  Step(const Job<NBody<T>>& job, opencl::Queue& queue)
      : job_(job), queue_(queue), program_(build(job.input, queue)) {
    const std::size_t bodies = job.problem.bodies;
    if (bodies > most_bodies) throw Unavailable("the kernels count bodies in 32 bits");
    for (cl::Buffer* quads : {&positions_, &velocities_, &next_positions_, &next_velocities_}) {
      *quads = queue.allocate<Quad<T>>(bodies);
    }
    accelerations_ = queue.allocate<T>(3 * bodies);
  }

  [[nodiscard]] const cl::Program& program() const { return program_; }
  [[nodiscard]] const cl::Buffer& positions() const { return positions_; }
  [[nodiscard]] cl_uint count() const { return static_cast<cl_uint>(job_.problem.bodies); }

  /// A kernel that ends the step.
  [[nodiscard]] cl::Kernel integrator(const char* name, const auto&... further) const {
    return opencl::bind(program_, name, positions_, velocities_, accelerations_, next_positions_,
                        next_velocities_, count(), further...);
  }

  [[nodiscard]] Steps around(const Action& launch) const {
    return {.upload =
                [*this] {
                  queue_.copy(job_.input.positions, positions_);
                  queue_.copy(job_.input.velocities, velocities_);
                },
            .launch = launch,
            .download =
                [*this] {
                  queue_.copy(accelerations_, job_.problem.accelerations(job_.output));
                  queue_.copy(next_positions_, job_.problem.positions(job_.output));
                  queue_.copy(next_velocities_, job_.problem.velocities(job_.output));
                }};
  }

 private:
  static cl::Program build(const State<T>& state, opencl::Queue& queue) {
    constexpr bool single = sizeof(T) == 4;
    const auto literal = [](double value) { return fmt::format("{}{}", value, single ? "f" : ""); };
    return queue.build(
        opencl_source,
        fmt::format("-cl-denorms-are-zero -DREAL={} -DWIDTH={} -DTILE={} -DSOFTENING_SQUARED={} "
                    "-DTIME_STEP={} {}",
                    single ? "float" : "double", bodies_per_item<T>(queue), tile_length,
                    literal(softening_squared<double>), literal(time_step),
                    !single && squares_fit_float(state) ? "-DREFINE_FLOAT_ROOT" : ""));
  }

  Job<NBody<T>> job_;
  opencl::Queue& queue_;
  cl::Program program_;
  cl::Buffer positions_, velocities_, accelerations_, next_positions_, next_velocities_;
};

template <class T>
Steps classic(Job<NBody<T>> job, opencl::Queue& queue) {
  const Step<T> step(job, queue);
  const cl::Kernel kernel = step.integrator("classic");
  const std::size_t group = queue.group_size(kernel, tile_length);
  return step.around(
      [=, &queue] { queue.launch(kernel, round_up(job.problem.bodies, group), group); });
}

template <class T>
Steps tiled(Job<NBody<T>> job, opencl::Queue& queue) {
  const Step<T> step(job, queue);
  const std::size_t bodies = job.problem.bodies;
  const std::size_t width = bodies_per_item<T>(queue);
  const std::size_t group =
      queue.group_size(cl::Kernel(step.program(), "tiled_forces"), queue.is_processor() ? 8 : 128);
  const std::size_t items = round_up(divide_up(bodies, width), group);

  // Enough work-groups that the last few do not leave most of the device idle.
  const std::size_t wanted_groups = queue.compute_units() * (queue.is_processor() ? 8 : 64);
  const std::size_t wanted_slices =
      std::min(divide_up(wanted_groups, items / group), most_partial_sums(bodies));
  const std::size_t slice = round_up(divide_up(bodies, wanted_slices), tile_length);
  const std::size_t slices = divide_up(bodies, slice);

  const cl::Buffer partials = queue.allocate<T>(slices * 3 * items * width);
  const cl::Kernel forces = opencl::bind(step.program(), "tiled_forces", step.positions(), partials,
                                         step.count(), static_cast<cl_uint>(slice));
  const cl::Kernel integrate = step.integrator("integrate", partials, static_cast<cl_uint>(slices),
                                               static_cast<cl_uint>(items * width));
  const std::size_t integrate_group = queue.group_size(integrate, 64);
  // A kernel does not keep its arguments alive.
  return step.around([=, &queue] {
    queue.launch(forces, {items, slices}, {group, 1});
    queue.launch(integrate, round_up(bodies, integrate_group), integrate_group);
  });
}

const bool added = add_variant("classic", classic<float>, classic<double>) &&
                   add_variant("tiled", tiled<float>, tiled<double>);

}  // namespace
}  // namespace kerngauge::nbody
