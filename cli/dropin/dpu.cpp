// A drop-in for Vitis AI's `test_performance_*` programs in scripts.
#include "benchmarks/dpu.hpp"

#include <fmt/ranges.h>

#include "cli/dropin/image_list.hpp"
#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/cases/plugins.hpp"
#include "fixtures/cases/selection.hpp"
#include "fixtures/measure/prepared_case.hpp"
#include "models/finding.hpp"
#include "models/published.hpp"
#include "models/zoo/zoo.hpp"
#include "support/arrays/npy.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/process/isolated.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {
namespace {

Device named_device(const std::string& name) {
  const std::string backend = name == "gpu" ? "cuda" : backend_of(name);
  if (backend != "cpu" && backend != "dpu" && backend != "cuda") {
    throw UsageError(
        fmt::format("--device is cpu, dpu, dpu:N, gpu, cuda or cuda:N, not '{}'", name));
  }
  for (const Device& device : load_backend(backend).devices()) {
    if (selects({.devices = {name}}, device)) return device;
  }
  throw Unavailable(backend == "dpu" ? "the board has fewer" : "this machine has fewer");
}

Device choose_device(const std::string& name) {
  try {
    return named_device(name.empty() ? "dpu" : name);
  } catch (const Unavailable& reason) {
    if (name.empty()) return named_device("cpu");
    throw UsageError(fmt::format("no device '{}': {}", name, reason.what()));
  }
}

/// The point for a model that is a file, an installed model, or a network of the zoo.
Point choose_model(const std::string& given) {
  const bool needs_files =
      models::find_published(given) != nullptr && models::find_in_zoo(given) == nullptr;
  if (!needs_files && !models::looks_like_a_path(given) && models::installed_files(given).empty()) {
    return {{{"model", given}}};
  }
  return {{{"model", models::find_one_model(given).first}}, given};
}

dpu::Normalisation normalisation_of(const DpuOptions& options, const models::Model& model) {
  if (!model.from_onnx && options.means.size() + options.scales.size() > 0)
    throw UsageError("--mean and --scale are for an ONNX file, and " + options.model + " is none");
  dpu::Normalisation given;
  if (model.takes_bytes) given.scales = {1};
  if (!options.means.empty()) given.means = options.means;
  if (!options.scales.empty()) given.scales = options.scales;
  return given;
}

/// The output that `--dump` writes. A compiled model's has its channels last.
models::Result wanted_result(const models::Model& model, const std::string& name) {
  if (!model.from_onnx) {
    if (!name.empty())
      throw UsageError("--output is for an ONNX file, and " + model.name + " is none");
    const models::Layer& output = dpu::first_output(model);
    models::Result result{.name = output.name, .stage = model.stages.size() - 1};
    for (int axis = output.shape.pixels() == 1 ? 2 : 0; axis < 3; ++axis)
      result.shape.push_back(static_cast<std::size_t>(output.shape.along(axis)));
    return result;
  }
  std::vector<std::string> names;
  for (models::Result result : model.results) {
    names.push_back(result.name);
    // The images take the place of the batch.
    if (!result.shape.empty() && result.shape.front() == 1)
      result.shape.erase(result.shape.begin());
    if (name.empty() || name == result.name) return result;
  }
  throw UsageError(fmt::format("--output: the model has no output '{}', but '{}'", name,
                               fmt::join(names, "', '")));
}

/// Gives a line on what it wrote.
std::string dump_results(const dpu::Frames& frames, const std::string& file) {
  std::vector<std::size_t> shape = frames.wanted.shape;
  shape.insert(shape.begin(), frames.results.size());
  std::string bytes = arrays::npy_header({'f', 32}, shape);
  for (const std::vector<float>& reals : frames.results)
    bytes.append(reinterpret_cast<const char*>(reals.data()), reals.size() * sizeof(float));
  write_file(file, bytes);
  const std::size_t outputs = frames.model->results.size();
  return printable(fmt::format(
             "{} has the output '{}', as {} floats{}", file, frames.wanted.name,
             fmt::join(shape, "x"),
             outputs > 1 ? fmt::format("; --output chooses among all {}", outputs) : "")) +
         '\n';
}

/// The result lines, and after a blank line any remarks.
std::string measure(const Problem& problem, dpu::Frames& frames, const Variant& variant,
                    const Device& device, const DpuOptions& options) {
  const Case subject{.id = {.device = device.name, .threads = options.threads},
                     .copies = options.threads};
  PreparedCase prepared(subject, load_backend(backend_of(device.name)), problem, variant);
  if (!options.dump.empty()) frames.results.resize(frames.pictures.size());
  prepared.verify(Verifier(problem));
  std::string dumped;
  if (!options.dump.empty()) {
    prepared.time(frames.pictures.size());
    dumped = dump_results(frames, options.dump);
  }
  std::string text = fmt::format("FPS={:g}\n", prepared.rate_over(options.seconds));
  if (options.threads == 1) {
    const Counters counters = prepared.counters();
    text += fmt::format("E2E_MEAN={:g}\nDPU_MEAN={:g}\n", counters.at("latency_mean_ns") / 1e3,
                        counters.at("subgraphs_ns") / 1e3);
  }
  CaseResult result;
  prepared.describe(result);
  text +=
      result.unverified()
          ? "\nwarning: unverified: " + printable(result.notes.at(unverified_note))
          : "\nThe first image's output equals that of kerngauge's plain int8 code, bit for bit";
  text += '\n' + dumped;
  // An ONNX file's own nodes have all run.
  if (!frames.model->from_onnx)
    text += fmt::format("Postprocessing: {}\n", result.notes.at("postprocessing"));
  if (result.notes.contains("host_nodes")) {
    const Counters counters = prepared.counters();
    const double nanoseconds = counters.contains("host_subgraphs_ns")
                                   ? counters.at("host_subgraphs_ns")
                                   : counters.at("postprocessing_ns");
    text +=
        fmt::format("A DPU cannot run these nodes, which take {} a frame: {}\n",
                    format_seconds(nanoseconds / 1e9), printable(result.notes.at("host_nodes")));
  }
  if (result.notes.contains("published_on")) {
    text += fmt::format(
        "Published, with the model's own postprocessing: {} frames/s with one thread and {} with "
        "several, on {}\n",
        result.notes.at("published_fps_single"), result.notes.at("published_fps_multi"),
        result.notes.at("published_on"));
  }
  return text;
}

template <class P>
void run_on(Workload<P> workload, const Device& device, const DpuOptions& options) {
  workload.layout.load_module_of(backend_of(device.name), "vart");
  workload.input = [&](const P& sizes) {
    const dpu::Normalisation normalisation = normalisation_of(options, *sizes.model);
    return dpu::frames_of(sizes.model, read_image_list(options.list, *sizes.model), normalisation);
  };
  TypedProblem problem(workload, choose_model(options.model));
  for (const std::string& reason :
       {problem.obstacle(device),
        memory_shortfall(device, problem.cost(), output_bytes(problem), options.threads)}) {
    if (!reason.empty()) throw UsageError(fmt::format("{}: {}", options.model, reason));
  }
  std::ranges::for_each(problem.input_facts().files, claim_input);
  problem.load_input();
  problem.input()->wanted = wanted_result(*problem.input()->model, options.output);
  const bool is_dpu = backend_of(device.name) == "dpu";
  if (!is_dpu) {
    print_note(fmt::format("{}Running on {}{}: this is not the speed of any DPU\n",
                           options.device.empty() ? "There is no DPU here. " : "",
                           device.is_gpu ? printable(device.model) : "the host's processor",
                           problem.input_facts().files.empty() ? ", with seeded weights" : ""));
  }
  const Variant& variant = find_variant(typeid(P), backend_of(device.name), "vart");
  const auto measured = [&] {
    return measure(problem, *problem.input(), variant, device, options);
  };
  // A child cannot use the CUDA driver that its parent has started.
  const std::string text = device.is_gpu ? measured() : run_isolated(measured);
  const std::size_t blank = text.find("\n\n");
  print_note(text.substr(blank + 2));
  // A report file is read without the notes on standard error, so it must name the device itself.
  const std::string label = "DEVICE=" + (device.is_gpu ? device.name : "host") + '\n';
  write_file(options.report,
             text.substr(0, blank + 1) + (is_dpu || options.report == "-" ? "" : label));
}

}  // namespace

ExitStatus run_dpu(const DpuOptions& options) {
  claim_input(options.list);
  claim_input(options.model);
  claim_output(options.report);
  claim_output(options.dump, "npy");
  try {
    const Device device = choose_device(options.device);
    wait_for_hardware({hardware_name(device.name, device.location)});
    if (device.name == "cpu") {
      run_on(dpu::host_workload(), device, options);
    } else if (device.is_gpu) {
      run_on(dpu::gpu_frames_workload(), device, options);
    } else {
      run_on(dpu::board_workload(), device, options);
    }
  } catch (const Unavailable& reason) {
    throw UsageError(fmt::format("cannot run {}: {}", options.model, reason.what()));
  } catch (const Aborted& abort) {
    throw std::runtime_error(fmt::format("VART aborted: {}", abort.what()));
  }
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
