// A test double: it plays a board with three DPU cores and a softmax unit, and computes on the
// host. Preloaded, it takes the place of the vendor's runner, whose name it has. No time from it
// means anything. PRETEND_DPU chooses a behaviour, and PRETEND_LOG gets each runner's core.
#include <glog/logging.h>

#include <cmath>
#include <fstream>
#include <thread>
#include <vart/runner_ext.hpp>
#include <xir/attrs/attrs.hpp>
#include <xir/dpu_controller.hpp>
#include <xir/graph/subgraph.hpp>
#include <xir/sfm_controller.hpp>

#include "kernels/softmax/int8.hpp"

namespace {

bool plays(const std::string& behaviour) {
  const char* const chosen = std::getenv("PRETEND_DPU");
  return chosen != nullptr && chosen == behaviour;
}

struct Controller final : xir::DpuController {
  [[nodiscard]] std::size_t get_num_of_dpus() const override { return plays("two_cores") ? 2 : 3; }
  [[nodiscard]] std::size_t get_device_id(std::size_t /*core*/) const override { return 0; }
  [[nodiscard]] std::size_t get_core_id(std::size_t core) const override { return core; }
  [[nodiscard]] std::uint64_t get_fingerprint(std::size_t /*core*/) const override {
    return plays("no_fingerprint") ? 0 : 0x101000016010407;
  }
  [[nodiscard]] std::string get_kernel_name(std::size_t /*core*/) const override {
    return "test double";
  }
  void run(std::size_t /*core*/, std::uint64_t /*code*/,
           const std::vector<std::uint64_t>& /*registers*/) override {}
};

const bool registered = [] {
  xir::DpuController::registar("00_pretend", [] { return std::make_shared<Controller>(); });
  return true;
}();

/// It aborts on a run that the real controller would abort on, or would have to cut up.
struct SoftmaxUnit final : xir::SfmController {
  void run(const std::int8_t* input, float scale, unsigned classes, unsigned rows,
           float* output) override {
    const std::size_t padded = (std::size_t{classes} + 3) / 4 * 4 * rows;
    const auto pages = [](std::size_t bytes) { return (bytes + 4095) / 4096 * 4096; };
    CHECK(supported(scale, classes, rows) && rows <= 65535 &&
          pages(padded) + pages(4 * padded) <= (5U << 20U));
    if (plays("log_softmax"))
      std::ofstream(std::getenv("PRETEND_LOG"), std::ios::app) << rows << ' ';
    for (std::size_t at = 0; at < std::size_t{rows} * classes; at += classes) {
      kerngauge::softmax::plain({input + at, classes}, -std::ilogb(scale), output + at);
    }
    if (plays("coarse_softmax")) output[0] += 0.01F;
  }
  void run_xrt_cu(std::size_t, std::uint64_t, unsigned, unsigned, int, std::uint64_t,
                  std::uint32_t) override {}
  [[nodiscard]] bool supported(float scale, unsigned classes, unsigned /*rows*/) const override {
    return !plays("no_softmax") && scale <= 0.25F && (classes <= 1023 || plays("dev_dpu"));
  }
};

/// As with a real cache, neither side sees the other's writes until it is told to.
struct Buffer final : vart::TensorBuffer {
  Buffer(std::unique_ptr<xir::Tensor> batched, std::size_t frame_size)
      : TensorBuffer(batched.get()),
        tensor(std::move(batched)),
        frame(frame_size),
        cached(static_cast<std::size_t>(tensor->get_data_size())),
        memory(cached) {}

  std::pair<std::uint64_t, std::size_t> data(const std::vector<std::int32_t> index) override {
    return {reinterpret_cast<std::uint64_t>(&cached[static_cast<std::size_t>(index.at(0)) * frame]),
            frame};
  }
  void sync_for_write(std::uint64_t /*offset*/, std::size_t size) override {
    if (size == frame) memory = cached;
  }
  void sync_for_read(std::uint64_t /*offset*/, std::size_t size) override {
    if (size == frame) cached = memory;
  }

  std::unique_ptr<xir::Tensor> tensor;
  std::size_t frame;
  std::vector<char> cached, memory;
};

/// In reverse, since the vendor's runner promises no order.
struct Side {
  Side(const std::vector<const xir::Tensor*>& given, int batch) {
    for (const xir::Tensor* tensor : given) {
      std::vector<std::int32_t> shape = tensor->get_shape();
      shape[0] = batch;
      own.push_back(std::make_unique<Buffer>(
          xir::Tensor::create(tensor->get_name(), shape, tensor->get_data_type()),
          tensor->get_data_size()));
      buffers.insert(buffers.begin(), own.back().get());
      tensors.insert(tensors.begin(), own.back()->get_tensor());
    }
  }
  std::vector<std::unique_ptr<Buffer>> own;
  std::vector<vart::TensorBuffer*> buffers;
  std::vector<const xir::Tensor*> tensors;
};

class Runner final : public vart::RunnerExt {
 public:
  Runner(const xir::Subgraph& subgraph, std::size_t core)
      : core_(core),
        inputs_(subgraph.get_sorted_input_tensors(), static_cast<int>(batch_)),
        outputs_(subgraph.get_sorted_output_tensors(), static_cast<int>(batch_)) {
    CHECK(!plays("abort_at_once")) << "the pretend bitstream is gone";
    if (const char* const log = std::getenv("PRETEND_LOG"))
      std::ofstream(log, std::ios::app) << core;
    const auto attributes = xir::Attrs::create();
    attributes->set_attr("lib", std::map<std::string, std::string>{{"DPU", HOST_RUNNER}});
    host_ = create_runner(&subgraph, attributes.get());
  }

  std::pair<std::uint32_t, int> execute_async(
      const std::vector<vart::TensorBuffer*>& inputs,
      const std::vector<vart::TensorBuffer*>& outputs) override {
    CHECK(inputs == inputs_.buffers && outputs == outputs_.buffers);
    return {++jobs_, 0};
  }

  /// The work happens here, so a caller that does not wait gets nothing.
  int wait(int job, int /*timeout*/) override {
    CHECK_EQ(job, jobs_);
    CHECK(!plays("abort_later") || job < 5) << "the pretend DPU timed out";
    if (plays("slow")) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (plays("once") && job > 1) return 0;
    for (std::size_t slot = 0; slot < batch_; ++slot) {
      for (std::size_t i = 0; i < inputs_.own.size(); ++i) {
        const Buffer& from = *inputs_.own[i];
        host_->get_inputs()[i]->copy_from_host(0, &from.memory[slot * from.frame], from.frame, 0);
      }
      host_->execute_async(host_->get_inputs(), host_->get_outputs());
      for (std::size_t i = 0; i < outputs_.own.size(); ++i) {
        Buffer& to = *outputs_.own[i];
        host_->get_outputs()[i]->copy_to_host(0, &to.memory[slot * to.frame], to.frame, 0);
      }
    }
    if (plays("other_rounding") || (plays("bad_core") && core_ == 2) ||
        (plays("bad_frame") && job == 5) || plays("bad_slot")) {
      outputs_.own[0]->memory.back() ^= 1;
    }
    return plays("status") ? 7 : 0;
  }

  std::vector<const xir::Tensor*> get_input_tensors() override { return inputs_.tensors; }
  std::vector<const xir::Tensor*> get_output_tensors() override { return outputs_.tensors; }
  std::vector<vart::TensorBuffer*> get_inputs() override { return inputs_.buffers; }
  std::vector<vart::TensorBuffer*> get_outputs() override { return outputs_.buffers; }

 private:
  std::size_t core_, batch_ = plays("batch") || plays("bad_slot") ? 3 : 1;
  Side inputs_, outputs_;
  std::unique_ptr<vart::RunnerExt> host_;
  int jobs_ = 0;
};

}  // namespace

std::shared_ptr<xir::SfmController> xir::SfmController::get_instance() {
  return std::make_shared<SoftmaxUnit>();
}

extern "C" vart::Runner* create_runner_with_attrs(const xir::Subgraph* subgraph,
                                                  xir::Attrs* attributes) {
  return new Runner(*subgraph, attributes->get_attr<std::size_t>("__device_core_id__"));
}
