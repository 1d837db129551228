// The web page: the files of web/, with the stages put in as JSON. It fetches nothing.
#pragma once

#include <string>

#include "dev/view/story.h"

namespace uir {

// `about` stands beside the title.
std::string to_html(const Story& story, const std::string& title, const std::string& about);

}  // namespace uir
