#include "app/ui/capture/screenshots.hpp"

#include <fmt/format.h>
#include <imgui_impl_opengl3.h>

#include <cfloat>

#include "app/io/files/output_file.hpp"
#include "platform/console.hpp"
#include "render/compositor.hpp"

namespace polyglow {

Image captioned(const Surface& picture, const Interface& ui, const std::string& headline,
                const std::string& details) {
  ImFont* large = ui.large_font();
  ImFont* small = ImGui::GetIO().Fonts->Fonts[0];
  const float margin = ui.text_pixels();
  const float room = static_cast<float>(picture.width) - 2 * margin;
  const float details_top =
      margin + large->CalcTextSizeA(ui.heading_pixels(), FLT_MAX, room, headline.c_str()).y + margin / 4;
  const auto caption_height = static_cast<int>(
      details_top + small->CalcTextSizeA(ui.text_pixels(), FLT_MAX, room, details.c_str()).y + margin);

  const Surface caption(picture.width, caption_height, GL_RGBA8);
  const ImVec2 size(static_cast<float>(caption.width), static_cast<float>(caption.height));
  ImDrawList list(ImGui::GetDrawListSharedData());
  list._ResetForNewFrame();
#if IMGUI_VERSION_NUM >= 19200
  list.PushTexture(ImGui::GetIO().Fonts->TexRef);
#else
  list.PushTextureID(ImGui::GetIO().Fonts->TexID);
#endif
  list.PushClipRect({0, 0}, size);
  list.AddRectFilled({0, 0}, size, ImGui::GetColorU32(ImGuiCol_WindowBg));
  list.AddText(large, ui.heading_pixels(), {margin, margin}, ImGui::GetColorU32(ImGuiCol_Text),
               headline.c_str(), nullptr, room);
  list.AddText(small, ui.text_pixels(), {margin, details_top}, ImGui::GetColorU32(ImGuiCol_TextDisabled),
               details.c_str(), nullptr, room);

  ImDrawData data;
  data.Valid = true;
#if IMGUI_VERSION_NUM >= 18980
  data.AddDrawList(&list);
#else
  ImDrawList* lists = &list;
  data.CmdLists = &lists;
  data.CmdListsCount = 1;
#endif
#if IMGUI_VERSION_NUM >= 19200
  data.Textures = &ImGui::GetPlatformIO().Textures;
#endif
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
  const std::string stamp = time_stamp();
  std::error_code ignored;
  // If the folder cannot be made, writing the file reports that.
  std::filesystem::create_directories(folder, ignored);
  for (int number = first_number;; ++number) {
    std::filesystem::path path = folder / fmt::format("polyglow-{}-{}{}", stamp, number, ending);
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
      messages_.inform("Saved " + last_saved_);
      print_message("saved {}\n", last_saved_);
    } catch (const std::exception& error) {
      messages_.warn(error.what());
    }
    writing_.pop_front();
  }
  return !writing_.empty();
}

}  // namespace polyglow
