#include "sys/encoding.hpp"

#include <QtCore/QString>
#include <QtCore/QTextStream>

namespace handoff::sys {

std::optional<std::string> decode_text(std::string_view bytes) {
  QString text = QTextStream(QByteArray(bytes.data(), std::ssize(bytes))).readAll();
  if (text.contains(QChar::Null)) return std::nullopt;
  return text.replace("\r\n", "\n").replace('\r', '\n').toStdString();
}

}  // namespace handoff::sys
