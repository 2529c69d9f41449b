// `tuned` on CUDA. Its kernels are those of OpenCL, compiled ahead for each shape that a plan has.
#include <cfloat>
#include <numbers>

#include "devices/cuda/queue.hpp"
#include "kernels/softmax/plan.hpp"

namespace kerngauge::softmax {
namespace {

#include "kernels/gpu/dialect.cl"
#define SHAPED template <int COUNT, int MEETING>
#define THREADS static_cast<int>(blockDim.x)
#define STAGED_THREADS staged_threads
#define STAGED_VECTORS (staged_logits / LENGTH)
#define PATIENCE patience

// NOLINTBEGIN(readability-duplicate-include)
namespace f32 {
#define LENGTH 4
#include "kernels/softmax/cuda_kernels.inc"
}  // namespace f32
namespace f16 {
#define F16
#define LENGTH 8
#include "kernels/softmax/cuda_kernels.inc"
#undef F16
}  // namespace f16
namespace bf16 {
#define BF16
#define LENGTH 8
#include "kernels/softmax/cuda_kernels.inc"
#undef BF16
}  // namespace bf16
namespace i8 {
#define I8
#define LENGTH 4
#include "kernels/softmax/cuda_kernels.inc"
#undef I8
}  // namespace i8
// NOLINTEND(readability-duplicate-include)

template <class T>
using KernelsFor =
    std::conditional_t<in_vector<T> == 4,
                       std::conditional_t<std::is_same_v<T, I8>, i8::Kernels, f32::Kernels>,
                       std::conditional_t<std::is_same_v<T, Half>, f16::Kernels, bf16::Kernels>>;

template <int count>
using Count = std::integral_constant<int, count>;

/// What `choose` gives for the first of the counts that is the wanted one, or else for the last.
template <int count, int... others>
auto for_count(int wanted, const auto& choose) {
  if constexpr (sizeof...(others) > 0) {
    if (wanted != count) return for_count<others...>(wanted, choose);
  }
  return choose(Count<count>());
}

template <class T>
class Launcher {
  using Kernels = KernelsFor<T>;
  static constexpr int length = in_vector<T>;

 public:
  Launcher(const Softmax<T>& problem, cuda::Queue& queue)
      : problem_(problem),
        queue_(queue),
        plan_(plan_for(problem.rows, problem.classes, length, gpu_of(queue))),
        logits_(queue.allocate<typename Kernels::Input>(round_up(problem.outputs(), length))),
        probabilities_(queue.allocate<typename Kernels::Output>(logits_.size())) {
    if (plan_.meeting < Meeting::in_memory) return;
    partials_ = queue.allocate<float2>(plan_.blocks);
    next_partials_ = queue.allocate<float2>(plan_.blocks);
  }

  void upload(std::span<const T> logits) const {
    queue_.copy_bytes(logits.data(), logits_.get(), logits.size_bytes());
  }
  void download(std::span<Probability<T>> probabilities) const {
    queue_.copy(probabilities_, probabilities);
  }
  [[nodiscard]] const Plan& plan() const { return plan_; }

  void launch() {
    const int count = plan_.count;
    if (plan_.strategy == Strategy::packed) {
      run(for_count<2, 4, length>(count,
                                  []<int n>(Count<n>) { return Kernels::template packed<n>(); }));
    } else if (plan_.strategy == Strategy::staged) {
      run(for_count<3, 5, 7, 9, 11, 13, 15, 17>(
              count, []<int n>(Count<n>) { return Kernels::template staged<n>(); }),
          plan_.team, plan_.rows_in_block);
    } else if (plan_.meeting == Meeting::in_block) {
      hold(for_count<1, 2, 3, 4, length == 4 ? 6 : 4, 32 / length>(
          count, []<int n>(Count<n>) { return Kernels::template held<n, Meeting::in_block>(); }));
    } else if (plan_.meeting == Meeting::in_memory) {
      hold(Kernels::template held<8, Meeting::in_memory>());
      std::swap(partials_, next_partials_);
    } else if (plan_.meeting == Meeting::leave) {
      hold(Kernels::template held<32 / length, Meeting::leave>());
      hold(Kernels::template held<32 / length, Meeting::collect>());
    } else if constexpr (length == 4) {
      hold(Kernels::template held<8, Meeting::in_cluster>());
    }
  }

 private:
  static Gpu gpu_of(const cuda::Queue& queue) {
    Gpu gpu{static_cast<int>(queue.multiprocessors()), 1024, true};
    if constexpr (length == 4)
      gpu.largest_cluster =
          std::min(queue.largest_cluster(Kernels::template held<8, Meeting::in_cluster>(), 512), 8);
    return gpu;
  }

  void hold(auto kernel) const {
    run(kernel, plan_.team, plan_.pieces, plan_.ahead, partials_.get(), next_partials_.get());
  }

  void run(auto kernel, auto... further) const {
    const auto blocks = static_cast<unsigned>(plan_.blocks);
    const auto classes = static_cast<int>(problem_.classes);
    const float to_base_two = std::numbers::log2e_v<float> * problem_.scale();
    if (plan_.meeting == Meeting::in_cluster) {
      queue_.launch_clusters(kernel, blocks, plan_.threads, plan_.pieces, logits_.get(),
                             probabilities_.get(), problem_.rows, classes, to_base_two, further...);
    } else {
      queue_.launch(kernel, blocks, plan_.threads, logits_.get(), probabilities_.get(),
                    problem_.rows, classes, to_base_two, further...);
    }
  }

  Softmax<T> problem_;
  cuda::Queue& queue_;
  Plan plan_;
  cuda::Buffer<typename Kernels::Input> logits_;
  cuda::Buffer<typename Kernels::Output> probabilities_;
  cuda::Buffer<float2> partials_, next_partials_;
};

struct Tuned {
  template <class T>
  static Steps prepare(Job<Softmax<T>> job, cuda::Queue& queue) {
    const auto launcher = std::make_shared<Launcher<T>>(job.problem, queue);
    return {.upload = [=] { launcher->upload(job.input); },
            .launch = [=] { launcher->launch(); },
            .download = [=] { launcher->download(job.output); },
            .notes = {{"strategy", launcher->plan().strategy_name()}}};
  }
};

const bool added = add_for_every_type<Tuned>("tuned");

}  // namespace
}  // namespace kerngauge::softmax
