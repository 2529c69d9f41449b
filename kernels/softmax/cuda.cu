// `tuned` on CUDA.
#include <numbers>

#include "devices/cuda/queue.hpp"
#include "kernels/softmax/cuda_held.cuh"
#include "kernels/softmax/cuda_narrow.cuh"

namespace kerngauge::softmax {
namespace {

template <class T, int vectors = most_held / in_vector<T>>
auto kernel_for_one_block(int wanted) {
  if constexpr (vectors > 1) {
    if (wanted < vectors) return kernel_for_one_block<T, vectors / 2>(wanted);
  }
  return held_rows<T, vectors, Meeting::block>;
}

template <class T, int classes = in_vector<T>>
auto kernel_for_packed(int wanted) {
  if constexpr (classes > 2) {
    if (wanted < classes) return kernel_for_packed<T, classes / 2>(wanted);
  }
  return packed_rows<T, classes>;
}

Teams teams_of(const Plan& plan, Partial* partials = nullptr) {
  return {static_cast<unsigned>(plan.team), static_cast<unsigned>(plan.rows_in_block),
          static_cast<unsigned>(plan.pieces), partials};
}

template <class T>
Steps in_pieces(const Arrays<T>& arrays, const Plan& plan, cuda::Queue& queue) {
  constexpr int vectors = most_held / in_vector<T>;
  const auto blocks = static_cast<unsigned>(plan.blocks);
  const auto together = held_rows<T, vectors, Meeting::cluster>;
  if (plan.pieces <= largest_cluster &&
      plan.pieces <= queue.largest_cluster(together, plan.threads)) {
    const Teams teams = teams_of(plan);
    return {.launch =
                [=, &queue] {
                  queue.launch_clusters(together, blocks, plan.threads, plan.pieces, arrays, teams);
                },
            .notes = {{"strategy", "held by a cluster"}}};
  }
  const auto partials = queue.allocate<Partial>(plan.blocks);
  return {.launch =
              [=, &queue] {
                const Teams teams = teams_of(plan, partials.get());
                queue.launch(held_rows<T, vectors, Meeting::leave>, blocks, plan.threads, arrays,
                             teams);
                queue.launch(held_rows<T, vectors, Meeting::collect>, blocks, plan.threads, arrays,
                             teams);
              },
          .notes = {{"strategy", plan.strategy_name()}}};
}

template <class T>
Steps launching(const Arrays<T>& arrays, const Plan& plan, cuda::Queue& queue) {
  if (plan.pieces > 1) return in_pieces(arrays, plan, queue);
  const auto with = [&](auto kernel, auto... further) -> Steps {
    return {.launch =
                [=, &queue] {
                  queue.launch(kernel, static_cast<unsigned>(plan.blocks), plan.threads, arrays,
                               further...);
                },
            .notes = {{"strategy", plan.strategy_name()}}};
  };
  if (plan.strategy == Strategy::packed) return with(kernel_for_packed<T>(arrays.classes));
  if (plan.strategy == Strategy::staged) return with(staged_rows<T>, plan.rows_in_block);
  return with(kernel_for_one_block<T>(plan.vectors), teams_of(plan));
}

struct Tuned {
  template <class T>
  static Steps prepare(Job<Softmax<T>> job, cuda::Queue& queue) {
    const Softmax<T>& problem = job.problem;
    const std::size_t padded = round_up(problem.outputs(), in_vector<T>);
    const auto logits = queue.allocate<T>(padded);
    const auto probabilities = queue.allocate<Probability<T>>(padded);
    const Arrays<T> arrays{logits.get(), probabilities.get(), problem.rows,
                           static_cast<int>(problem.classes),
                           std::numbers::log2e_v<float> * problem.scale()};
    // Up to a thousand floats, more threads with less each come 2% nearer to a copy.
    const int vectors = in_vector<T> == 4 && problem.classes <= 1024 ? 2 : most_held / in_vector<T>;
    Steps steps = launching(arrays, plan_for(problem, largest_team, vectors), queue);
    steps.upload = [=, &queue] {
      queue.copy_bytes(job.input.data(), logits.get(), job.input.size() * sizeof(T));
    };
    steps.download = [=, &queue] { queue.copy(probabilities, job.output); };
    return steps;
  }
};

const bool added = add_for_every_type<Tuned>("tuned");

}  // namespace
}  // namespace kerngauge::softmax
