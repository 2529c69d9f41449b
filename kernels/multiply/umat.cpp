// `umat_mul` and `umat_multiply`: OpenCV on the OpenCL device that the case names.
#include <opencv2/core/ocl.hpp>

#include "devices/opencl/queue.hpp"
#include "kernels/multiply/cv_image.hpp"

namespace kerngauge::multiply {
namespace {

using cv::ocl::OpenCLExecutionContext;

/// Gives OpenCV our context, and takes its queue for ours: our clock and our wait then cover
/// whatever OpenCV enqueues.
OpenCLExecutionContext share_with_opencv(opencl::Queue& queue) {
  if (!cv::ocl::haveOpenCL()) {
    throw Unavailable("this OpenCV has no OpenCL, or OPENCV_OPENCL_RUNTIME turns it off");
  }
  const cl::Device& device = queue.device();
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const cl::Context context = queue.handle().getInfo<CL_QUEUE_CONTEXT>();
  // OpenCV takes over one reference to each.
  clRetainContext(context());
  clRetainDevice(device());
  const auto plain = OpenCLExecutionContext::create(platform.getInfo<CL_PLATFORM_NAME>(),
                                                    platform(), context(), device());
  const cv::ocl::Queue& timed = plain.getQueue().getProfilingQueue();
  queue.adopt(cl::CommandQueue(static_cast<cl_command_queue>(timed.ptr()), true));
  return OpenCLExecutionContext::create(plain.getContext(), plain.getDevice(), timed);
}

/// OpenCV falls back to the processor without a word, but to do so it must map its operands. This
/// stands in for an operand's allocator while it lives, and sees that.
class MappingWatch final : public cv::MatAllocator {
 public:
  explicit MappingWatch(const cv::UMat& operand) : data_(operand.u), real_(data_->currAllocator) {
    data_->currAllocator = this;
  }
  MappingWatch(const MappingWatch&) = delete;
  MappingWatch& operator=(const MappingWatch&) = delete;
  ~MappingWatch() override { data_->currAllocator = real_; }

  [[nodiscard]] bool saw_mapping() const { return mapped_; }

  void map(cv::UMatData* data, cv::AccessFlag access) const override {
    mapped_ = true;
    real_->map(data, access);
  }
  void unmap(cv::UMatData* data) const override { real_->unmap(data); }
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return real_->allocate(dims, sizes, type, data, step, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access,
                cv::UMatUsageFlags usage) const override {
    return real_->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { real_->deallocate(data); }

 private:
  cv::UMatData* data_;
  const cv::MatAllocator* real_;
  mutable bool mapped_ = false;
};

struct Matrices {
  OpenCLExecutionContext context;
  cv::UMat first, factor, product;
};

template <class T>
Steps on_device(const Job<Multiply<T>>& job, opencl::Queue& queue, cv::UMatUsageFlags usage,
                void (*operation)(Matrices&)) {
  const cv::Mat first = as_mat(job.problem, job.input.first.data());
  const cv::Mat factor = as_mat(job.problem, job.input.factor.data());
  const cv::Mat product = as_mat(job.problem, job.output.data());
  const auto held = std::make_shared<Matrices>(Matrices{.context = share_with_opencv(queue)});
  held->context.bind();
  cv::ocl::setUseOpenCL(true);
  if (!cv::ocl::useOpenCL() || cv::ocl::Device::getDefault().ptr() != queue.device()()) {
    throw Unavailable("OpenCV will not use this device");
  }
  for (cv::UMat* matrix : {&held->first, &held->factor, &held->product}) {
    matrix->create(first.size(), first.type(), usage);
  }
  product.copyTo(held->product);  // The poison.

  // OpenCV's choice of device belongs to a thread, and steps may come on any.
  const auto bound = [held](const auto& step) {
    return [held, step] {
      held->context.bind();
      step(*held);
    };
  };
  return {.upload = bound([=](Matrices& on) {
            first.copyTo(on.first);
            factor.copyTo(on.factor);
          }),
          .launch = bound([operation](Matrices& on) {
            const MappingWatch watch(on.factor);
            operation(on);
            if (watch.saw_mapping()) {
              throw std::runtime_error("OpenCV left the device and multiplied on the processor");
            }
          }),
          .download = bound([=](const Matrices& on) { on.product.copyTo(product); }),
          .notes = {{"opencv", cv::getVersionString()},
                    {"opencv_device", cv::ocl::Device::getDefault().name()},
                    {"allocation", usage == cv::USAGE_DEFAULT
                                       ? "USAGE_DEFAULT, and a new product for each call"
                                       : "USAGE_ALLOCATE_DEVICE_MEMORY, once"}}};
}

template <class T>
Steps umat_mul(Job<Multiply<T>> job, opencl::Queue& queue) {
  return on_device(job, queue, cv::USAGE_DEFAULT, [](Matrices& on) {
    cv::UMat t = on.first;  // Shares the pixels. Each launch must give the same product.
    t = t.mul(on.factor);
    on.product = t;
  });
}

template <class T>
Steps umat_multiply(Job<Multiply<T>> job, opencl::Queue& queue) {
  return on_device(job, queue, cv::USAGE_ALLOCATE_DEVICE_MEMORY,
                   [](Matrices& on) { cv::multiply(on.first, on.factor, on.product); });
}

const bool added =
    add_variant("umat_mul", umat_mul<U8>, umat_mul<U16>, umat_mul<float>) &&
    add_variant("umat_multiply", umat_multiply<U8>, umat_multiply<U16>, umat_multiply<float>);

const bool versioned = add_library("opencv", cv::getVersionString);

}  // namespace
}  // namespace kerngauge::multiply
