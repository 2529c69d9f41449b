// `tiled` as a single step, and as a simulation whose bodies are shared among devices.
#include <deque>

#include "kernels/nbody/cuda_tiled.cuh"

namespace kerngauge::nbody {
namespace {

template <class T>
Steps tiled(Job<NBody<T>> job, cuda::Queue& queue) {
  const std::size_t bodies = job.problem.bodies;
  return steps_around(job, queue,
                      TiledStep<T>(bodies, {0, static_cast<unsigned>(bodies)}, 0, queue));
}

/// Each partition updates a range of bodies from all the positions. In device memory it has a copy
/// of its own and sends its range to the others after each step; in host memory all share one.
template <class T>
class Partitions {
 public:
  /// The first partition takes the given queue, which is on its device.
  Partitions(const Job<Simulation<T>>& job, cuda::Queue& first) : job_(job) {
    const Simulation<T>& simulation = job.problem;
    const std::size_t bodies = simulation.step.bodies;
    std::vector<cuda::Queue*> queues{&first};
    std::size_t all_multiprocessors = first.multiprocessors();
    for (const int device : std::span(simulation.devices).subspan(1)) {
      queues.push_back(&further_queues_.emplace_back(device));
      all_multiprocessors += queues.back()->multiprocessors();
    }
    std::size_t multiprocessors = 0;
    Range range{};
    for (cuda::Queue* const each : queues) {
      cuda::Queue& queue = *each;
      for (const int device : simulation.devices) queue.enable_peer_access(device);
      multiprocessors += queue.multiprocessors();
      range = {range.end, static_cast<unsigned>(bodies * multiprocessors / all_multiprocessors)};
      if (range.begin == range.end) continue;
      const bool share = simulation.host_memory && !parts_.empty();
      parts_.push_back({&queue, range,
                        share ? parts_.front().buffers
                              : StepBuffers<T>::allocate(bodies, queue, simulation.host_memory),
                        TiledStep<T>(bodies, range, simulation.block_size, queue)});
    }
  }

  void upload() {
    on_all([&](Part& part) {
      if (!job_.problem.host_memory || &part == &parts_.front()) {
        part.buffers.upload(job_.input, *part.queue);
      }
    });
    wait();
  }

  void launch() {
    on_all([&](Part& part) {
      part.step(part.buffers.arrays());
      if (job_.problem.host_memory) return;
      for (const Part& other : parts_) {
        if (&other == &part) continue;
        send(part, part.buffers.next_positions.get(), other.buffers.next_positions.get());
      }
    });
    if (!further_queues_.empty()) wait();
    for (Part& part : parts_) {
      std::swap(part.buffers.positions, part.buffers.next_positions);
      std::swap(part.buffers.velocities, part.buffers.next_velocities);
    }
  }

  void download() {
    const NBody<T>& step = job_.problem.step;
    on_all([&](Part& part) {
      const StepBuffers<T>& from = part.buffers;
      send(part, from.accelerations.get(), step.accelerations(job_.output).data(), 3);
      send(part, from.positions.get(), step.positions(job_.output).data());
      send(part, from.velocities.get(), step.velocities(job_.output).data());
    });
    wait();
  }

 private:
  struct Part {
    cuda::Queue* queue;
    Range range;
    StepBuffers<T> buffers;
    TiledStep<T> step;
  };

  template <class Visit>
  void on_all(Visit visit) {
    for (Part& part : parts_) {
      part.queue->make_current();
      visit(part);
    }
  }

  void wait() {
    on_all([](Part& part) { part.queue->finish(); });
  }

  /// Copies the part's range of an array with so many numbers for each body.
  static void send(const Part& part, const void* from, void* to, std::size_t numbers = 4) {
    const std::size_t offset = numbers * part.range.begin;
    part.queue->copy_bytes(static_cast<const T*>(from) + offset, static_cast<T*>(to) + offset,
                           numbers * sizeof(T) * (part.range.end - part.range.begin));
  }

  Job<Simulation<T>> job_;
  std::deque<cuda::Queue> further_queues_;
  std::vector<Part> parts_;
};

template <class T>
Steps simulate(Job<Simulation<T>> job, cuda::Queue& queue) {
  const auto partitions = std::make_shared<Partitions<T>>(job, queue);
  return {.upload = [=] { partitions->upload(); },
          .launch = [=] { partitions->launch(); },
          .download = [=] { partitions->download(); }};
}

const bool added = add_variant("tiled", tiled<float>, tiled<double>) &&
                   add_variant("tiled", simulate<float>, simulate<double>);

}  // namespace
}  // namespace kerngauge::nbody
