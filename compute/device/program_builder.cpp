#include "compute/device/program_builder.hpp"

#include <fmt/format.h>

#include <sstream>

#include "compute/device/launch/launch_count.hpp"
#include "embedded/kernels.hpp"

namespace polyglow {
namespace {

/// The source of an embedded file with its includes expanded, and with the line numbers of the real files.
std::string expand(std::string_view file) {
  constexpr std::string_view directive = "#include \"";
  std::string source = fmt::format("#line 1 \"{}\"\n", file);
  std::istringstream lines{std::string(embedded::kernels(file))};
  int number = 1;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with(directive)) {
      source += expand(line.substr(directive.size(), line.rfind('"') - directive.size()));
      line = fmt::format("#line {} \"{}\"", number, file);
    }
    source += line + '\n';
  }
  return source;
}

}  // namespace

std::string ProgramBuilder::options_for(Precision precision, std::string_view defines) const {
  // Warnings are turned off, since some drivers print them to standard error.
  std::string options = fmt::format("-w {}", defines);
  if (precision == Precision::fp64) options += " -D DOUBLE_PRECISION";
  if (info_.hardware_fma) options += " -D HARDWARE_FMA";
  if (info_.inline_ptx) options += " -D INLINE_PTX";
  return options;
}

cl::Program ProgramBuilder::build_with(const cl::Context& context, std::string_view file, Precision precision,
                                       std::string_view defines, const std::string& epilogue) {
  std::string options = options_for(precision, defines);
  // PoCL 3 rewrites each call that leads to a printf, and forgets its calling convention. That of a static
  // function is not the usual one, so the optimiser takes the call for unreachable and empties the kernel.
  if (info_.is_pocl() && epilogue.find("printf") != std::string::npos) options += " -D static=";
  auto& [last, program] = built_with_[fmt::format("{} {}", file, options)];
  if (program() == nullptr || last != epilogue) {
    const Timeline::Scope scope(timeline_, "compiler");
    program = cache_.build(context, info_, with_launch_counts(expand(file)) + epilogue, options, &heartbeat_,
                           false);
    last = epilogue;
  }
  return program;
}

cl::Program ProgramBuilder::build(const cl::Context& context, std::string_view file, Precision precision,
                                  std::string_view defines, const std::string& preamble) {
  const std::string options = options_for(precision, defines);
  cl::Program& program = built_[fmt::format("{} {} {}", file, options, preamble)];
  if (program() == nullptr) {
    const Timeline::Scope scope(timeline_, "compiler");
    program = cache_.build(context, info_, preamble + with_launch_counts(expand(file)), options, &heartbeat_);
  }
  return program;
}

}  // namespace polyglow
