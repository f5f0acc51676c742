// Writes the benchmarks' system, whose masses are all different. Usage: write_cluster PARTICLES FILE.csv
#include <iostream>

#include "app/io/formats/table/csv.hpp"
#include "tests/support/systems.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: write_cluster PARTICLES FILE.csv");
  polyglow::write_csv(argv[2], {polyglow::unequal_cluster(std::stoul(argv[1]))});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
