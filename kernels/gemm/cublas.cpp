// `cublas`: cublasLtMatmul with the first algorithm that its heuristics name, chosen once.
#include <cublasLt.h>
#include <fmt/format.h>

#include "kernels/gemm/gemm.hpp"
#include "kernels/products/cuda_arrays.hpp"

namespace kerngauge::gemm {
namespace {

using namespace products;

void check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuBLAS, {}: {}", action, cublasLtGetStatusString(status)));
}

template <class Object, class... Parameters>
std::shared_ptr<Object> make(cublasStatus_t (*create)(Object**, Parameters...),
                             cublasStatus_t (*destroy)(Object*), const char* action,
                             std::type_identity_t<Parameters>... arguments) {
  Object* made = nullptr;
  check(create(&made, arguments...), action);
  return {made, destroy};
}

void set(auto setter, const auto& object, auto attribute, auto value) {
  check(setter(object.get(), attribute, &value, sizeof value), "setting an attribute");
}

cudaDataType cuda_type(Format format) {
  return std::array{CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I, CUDA_R_32I}.at(
      static_cast<std::size_t>(format));
}

/// cuBLAS stores by columns, so it sees each of our matrices transposed.
auto layout_of(const Repeating& array) {
  const auto layout = make(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy,
                           "describing a matrix", cuda_type(array.format), array.columns.size,
                           array.rows.size, static_cast<std::int64_t>(array.columns.size));
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
      static_cast<std::int32_t>(array.planes.size));
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
      static_cast<std::int64_t>(array.rows.size * array.columns.size));
  return layout;
}

/// The transpose of C is B times the transpose of A, so the weights come first. This is also the
/// one order in which tensor cores take plain matrices of bytes.
auto operation_for(Type type) {
  const cublasComputeType_t in_floats =
      type == Type::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
  const bool whole = type == Type::i8;
  const auto operation =
      make(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, "describing the product",
           whole ? CUBLAS_COMPUTE_32I : in_floats, whole ? CUDA_R_32I : CUDA_R_32F);
  set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA,
      std::int32_t{CUBLAS_OP_T});
  return operation;
}

auto preference_for(Format result) {
  constexpr std::uint64_t most_workspace = std::uint64_t{32} << 20U;  // NVIDIA's advice for Hopper.
  const auto preference = make(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy,
                               "describing the search");
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
      most_workspace);
  if (size_of(result) == 2) {  // The other schemes round each part of a split sum to 16 bits.
    set(cublasLtMatmulPreferenceSetAttribute, preference,
        CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
        std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  }
  return preference;
}

/// 0, which is also cuBLAS's "undefined", for what an algorithm does not have.
template <class Value>
Value ask(auto getter, const cublasLtMatmulAlgo_t& algorithm, auto attribute) {
  Value value = 0;
  std::size_t written = 0;
  const cublasStatus_t status = getter(&algorithm, attribute, &value, sizeof value, &written);
  return status == CUBLAS_STATUS_SUCCESS ? value : Value{0};
}

/// In the numbers of cublasLt.h.
std::string describe(const cublasLtMatmulAlgo_t& algorithm) {
  const auto setting = cublasLtMatmulAlgoConfigGetAttribute;
  std::string text =
      fmt::format("algorithm {}", ask<std::int32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_ID));
  const auto add = [&](const char* name, std::uint32_t value, std::uint32_t usual = 0) {
    if (value > usual) text += fmt::format(" {}={}", name, value);
  };
  add("tile", ask<std::uint32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID));
  add("stages", ask<std::uint32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID));
  add("cluster", ask<std::uint16_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID));
  add("inner", ask<std::uint16_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID));
  add("splits", ask<std::uint32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM), 1);
  add("reduction", ask<std::uint32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME));
  add("swizzle", ask<std::uint32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING));
  add("option", ask<std::uint32_t>(setting, algorithm, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION));
  const auto flags = ask<std::uint64_t>(cublasLtMatmulAlgoCapGetAttribute, algorithm,
                                        CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS);
  return (flags & CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK) != 0 ? text + " on tensor cores"
                                                                     : text;
}

Steps cublas(Job<Gemm> job, cuda::Queue& queue) {
  const Gemm& gemm = job.problem;
  const auto handle = make(cublasLtCreate, cublasLtDestroy, "starting");
  const auto operation = operation_for(gemm.type);
  const auto data = layout_of(gemm.data), weights = layout_of(gemm.weights),
             result = layout_of(gemm.result);
  cublasLtMatmulHeuristicResult_t choice{};
  int found = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
      handle.get(), operation.get(), weights.get(), data.get(), result.get(), result.get(),
      preference_for(gemm.result.format).get(), 1, &choice, &found);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED) check(status, "choosing an algorithm");
  if (found == 0) {
    throw Unavailable(fmt::format("cuBLAS has no algorithm for this size in {} on this GPU{}",
                                  name_of(gemm.type),
                                  gemm.type == Type::i8 ? "; try multiples of 4" : ""));
  }
  const CudaArrays arrays(gemm, queue);
  const auto workspace = queue.allocate<std::byte>(choice.workspaceSize);
  const auto launch = [=, whole = gemm.type == Type::i8, stream = queue.stream()] {
    const std::int32_t whole_one = 1, zero = 0;  // A float's zero has the same bits.
    const float one = 1;
    check(cublasLtMatmul(handle.get(), operation.get(),
                         whole ? static_cast<const void*>(&whole_one) : &one, arrays.weights.get(),
                         weights.get(), arrays.data.get(), data.get(), &zero, arrays.result.get(),
                         result.get(), arrays.result.get(), result.get(), &choice.algo,
                         workspace.get(), workspace.bytes(), stream),
          "multiplying");
  };
  return arrays.steps(job, queue, launch, describe(choice.algo));
}

std::string version() {
  const std::size_t number = cublasLtGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

const bool added = add_variant("cublas", cublas) && add_library("cublas", version);

}  // namespace
}  // namespace kerngauge::gemm
