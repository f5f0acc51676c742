#include <iostream>

#include "app/cli/commands.hpp"
#include "app/engine/failure.hpp"
#include "compute/model/input_error.hpp"

int main(int argc, char** argv) {
  try {
    polyglow::execute(argc, argv);
    return 0;
  } catch (const polyglow::InputError& error) {
    std::cerr << "polyglow: " << error.what() << '\n';
    return 2;
  } catch (const std::exception&) {
    std::cerr << "polyglow: " << polyglow::current_failure() << '\n';
    return 1;
  }
}
