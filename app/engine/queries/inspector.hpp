#pragma once

#include "app/engine/frames/frame_publisher.hpp"
#include "app/engine/recovery/recovery.hpp"

namespace polyglow {

/// Answers the questions of those who look at a system. Answers are in the input's units and order, and
/// survive the loss of workers. Only the thread that calls the system may use it.
class Inspector {
 public:
  Inspector(Deployment& workers, Recovery& recovery, FramePublisher& publisher)
      : workers_(workers), recovery_(recovery), publisher_(publisher) {}

  /// Returns particles as they are now. `input_indices` must be sorted. Densities need a screen.
  Readings read(std::span<const std::size_t> input_indices);
  /// Reads the landmarks: a fixed sample of the luminous particles.
  Readings read_landmarks();
  /// Returns the positions that a camera should frame: those of the landmarks, and of any trails.
  std::vector<glm::dvec3> landmarks();
  /// The smoothing lengths with which this process's particles are drawn, in device units.
  std::vector<float> drawn_lengths();
  /// Returns the input index of the particle that a pixel points at. Pixels are counted from the bottom left.
  std::optional<std::size_t> particle_at(const View& view, glm::dvec2 pixel);
  /// Adds that particle to the info of every frame, so that the camera can follow it.
  void follow(std::optional<std::size_t> input_index);
  /// Tags the particles that the view shows and the query accepts, and returns the place of the tag. Throws
  /// InputError if there are none, or if no place is free. It needs a screen, and one process.
  std::size_t tag(const TagQuery& query, const View& view);
  void remove_tag(std::size_t place);
  /// Gives frames the field and the labels that a view needs from now on. Throws InputError if the input has
  /// no such field.
  void prepare_for(Colouring colouring, const Look& look);
  /// The other fields of the input, which it may not have.
  [[nodiscard]] const FileFields& file_fields() const { return fields_of(input()); }

  /// Describes the instant that the workers hold.
  [[nodiscard]] const std::shared_ptr<const FrameInfo>& frame_info() const { return publisher_.info(); }

  /// Takes the first view of the system from this input.
  void set_first_view(const Snapshot& input);
  [[nodiscard]] const ViewSettings& view_settings() const { return view_settings_; }
  /// The positions of the landmarks at the start of the run.
  [[nodiscard]] const std::vector<glm::dvec3>& initial_landmarks() const { return initial_landmarks_; }

 private:
  void publish_again();
  [[nodiscard]] const Snapshot& input() const { return *publisher_.system().input; }

  Deployment& workers_;
  Recovery& recovery_;
  FramePublisher& publisher_;
  ViewSettings view_settings_;
  std::vector<glm::dvec3> initial_landmarks_;
};

}  // namespace polyglow
