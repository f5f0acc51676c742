// An OpenCL layer that saves each program that is built from source, for scripts/compile-for-vendors. In the
// folder SOURCE_LAYER, NAME.cl gets the source and NAME.options the options.
#include <fstream>

#include "tests/helpers/layer.hpp"

namespace layers {
namespace {

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*notify)(cl_program, void*), void* data) {
  std::size_t size = 0;
  next().clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  if (size > 1) {
    std::string source(size, '\0');
    next().clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
    source.pop_back();
    const std::string name =
        variable("SOURCE_LAYER") + "/" + std::to_string(std::hash<std::string>()(source + options));
    std::ofstream(name + ".cl") << source;
    std::ofstream(name + ".options") << options << '\n';
  }
  return next().clBuildProgram(program, count, devices, options, notify, data);
}

}  // namespace

void fill_table(cl_icd_dispatch& table) {
  table.clBuildProgram = build_program;
}

}  // namespace layers
