#include "app/ui/screenshots.hpp"

#include <backends/imgui_impl_opengl3.h>
#include <fmt/chrono.h>

#include <cfloat>

#include "render/compositor.hpp"

namespace polyglow {

Image captioned(const Surface& picture, const Interface& ui, const std::string& headline,
                const std::string& details) {
  ImFont* large = ui.large_font();
  ImFont* small = ImGui::GetIO().Fonts->Fonts[0];
  const float margin = small->FontSize;
  const float room = static_cast<float>(picture.width) - 2 * margin;
  const auto height_of = [&](ImFont* font, const std::string& words) {
    return font->CalcTextSizeA(font->FontSize, FLT_MAX, room, words.c_str()).y;
  };
  const float details_top = margin + height_of(large, headline) + margin / 4;
  const auto caption_height = static_cast<int>(details_top + height_of(small, details) + margin);

  const Surface caption(picture.width, caption_height, GL_RGBA8);
  const ImVec2 size(static_cast<float>(caption.width), static_cast<float>(caption.height));
  ImDrawList list(ImGui::GetDrawListSharedData());
  list._ResetForNewFrame();
  list.PushTextureID(ImGui::GetIO().Fonts->TexID);
  list.PushClipRect({0, 0}, size);
  list.AddRectFilled({0, 0}, size, ImGui::GetColorU32(ImGuiCol_WindowBg));
  list.AddText(large, large->FontSize, {margin, margin}, ImGui::GetColorU32(ImGuiCol_Text), headline.c_str(),
               nullptr, room);
  list.AddText(small, small->FontSize, {margin, details_top}, ImGui::GetColorU32(ImGuiCol_TextDisabled),
               details.c_str(), nullptr, room);

  ImDrawList* lists = &list;
  ImDrawData data;
  data.Valid = true;
  data.CmdLists = &lists;
  data.CmdListsCount = 1;
  data.DisplaySize = size;
  data.FramebufferScale = {1, 1};
  caption.bind();
  ImGui_ImplOpenGL3_RenderDrawData(&data);

  Image image{picture.width, picture.height + caption.height, read_pixels(picture)};
  const std::vector<std::uint8_t> below = read_pixels(caption);
  image.pixels.insert(image.pixels.end(), below.begin(), below.end());
  return image;
}

std::filesystem::path unused_path(const std::filesystem::path& folder, std::string_view ending,
                                  int first_number) {
  const std::string moment = fmt::format("{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
  std::error_code ignored;
  // If the folder cannot be made, the write says so.
  std::filesystem::create_directories(folder, ignored);
  for (int number = first_number;; ++number) {
    std::filesystem::path path = folder / fmt::format("polyglow-{}-{}{}", moment, number, ending);
    if (!std::filesystem::exists(path, ignored)) return path;
  }
}

void Screenshots::save(Image image) {
  std::filesystem::path path = unused_path(folder_, ".png", ++number_);
  writing_.push_back(std::async(std::launch::async, [path, image = std::move(image)] {
    write_png(path, image);
    return path;
  }));
}

bool Screenshots::poll() {
  while (!writing_.empty() &&
         writing_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    try {
      last_saved_ = writing_.front().get().string();
      failure_.clear();
      fmt::print(stderr, "saved {}\n", last_saved_);
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
    writing_.pop_front();
  }
  return !writing_.empty();
}

}  // namespace polyglow
