#include "binary/elf_image.h"

#include <elf.h>
#include <sys/auxv.h>

#include <atomic>

#include "base/text.h"
#include "binary/mapped_file.h"

namespace framelens::binary {
namespace {

std::atomic<uint32_t> last_serial;

std::string build_id_in(Bytes notes, uint64_t alignment) {
  ByteReader reader(notes);
  const auto padded = [&](uint32_t size) {
    const Bytes bytes = reader.bytes(size);
    reader.skip(-reader.offset() & (alignment == 8 ? 7 : 3));
    return bytes;
  };
  while (!reader.at_end()) {
    const auto note = reader.read<Elf64_Nhdr>();
    const Bytes owner = padded(note.n_namesz);
    const Bytes value = padded(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && string_at(owner, 0) == "GNU") return to_hex(value);
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<const ElfImage>> ElfImage::open(const std::string& path,
                                                       const std::string& known_as) {
  auto file = MappedFile::open(path);
  if (!file) return file.error();
  const Bytes bytes = (*file)->bytes();
  return parse(known_as.empty() ? path : known_as, bytes, std::move(*file));
}

Result<std::shared_ptr<const ElfImage>> ElfImage::vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (!header) return fail("this kernel maps no vDSO");
  // The kernel maps the whole file, which ends with the section headers.
  const size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
  return parse("[vdso]", {reinterpret_cast<const uint8_t*>(header), size}, nullptr);
}

Result<std::shared_ptr<const ElfImage>> ElfImage::parse(std::string path, Bytes bytes,
                                                        std::unique_ptr<MappedFile> file) {
  const auto header = ByteReader(bytes).read<Elf64_Ehdr>();
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return fail("{} is not an ELF file", path);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) {
    return fail("{} is not for 64-bit x86", path);
  }
  std::shared_ptr<ElfImage> image(new ElfImage(std::move(path), bytes, std::move(file)));
  image->entry_point_ = header.e_entry;
  ByteReader reader(bytes, header.e_phoff);
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    const auto segment = reader.read<Elf64_Phdr>();
    if (!reader.ok()) return fail("{} is cut short", image->path_);
    if (segment.p_type == PT_LOAD) {
      image->segments_.push_back(
          {segment.p_vaddr, segment.p_offset, segment.p_filesz, (segment.p_flags & PF_X) != 0});
    } else if (segment.p_type == PT_GNU_EH_FRAME) {
      image->eh_frame_header_ = segment.p_vaddr;
    } else if (segment.p_type == PT_NOTE && image->build_id_.empty()) {
      image->build_id_ =
          build_id_in(slice(bytes, segment.p_offset, segment.p_filesz), segment.p_align);
    }
  }
  // The program headers of a debug file are absent, or describe the file it was split from.
  if (image->build_id_.empty()) {
    if (const auto note = image->section(".note.gnu.build-id")) {
      image->build_id_ = build_id_in(note->bytes, 4);
    }
  }
  return std::shared_ptr<const ElfImage>(std::move(image));
}

ElfImage::ElfImage(std::string path, Bytes bytes, std::unique_ptr<MappedFile> file)
    : path_(std::move(path)), bytes_(bytes), file_(std::move(file)), serial_(++last_serial) {}

ElfImage::~ElfImage() = default;

Bytes ElfImage::bytes_at(uint64_t address) const {
  for (const Segment& segment : segments_) {
    const uint64_t offset = address - segment.address;
    if (offset < segment.file_size) {
      return slice(bytes_, segment.file_offset + offset, segment.file_size - offset);
    }
  }
  return {};
}

std::vector<Section> ElfImage::sections() const {
  const auto header = ByteReader(bytes_).read<Elf64_Ehdr>();
  if (header.e_shoff == 0) return {};
  const auto header_of = [&](uint64_t index) {
    return ByteReader(bytes_, header.e_shoff + index * sizeof(Elf64_Shdr)).read<Elf64_Shdr>();
  };
  const auto bytes_of = [&](const Elf64_Shdr& section) {
    return section.sh_type == SHT_NOBITS ? Bytes()
                                         : slice(bytes_, section.sh_offset, section.sh_size);
  };
  // Numbers too large for the file header are kept in section 0.
  const uint64_t count = header.e_shnum != 0 ? header.e_shnum : header_of(0).sh_size;
  const Bytes names = bytes_of(
      header_of(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : header_of(0).sh_link));
  if (count > bytes_.size() / sizeof(Elf64_Shdr)) return {};
  std::vector<Section> sections;
  sections.reserve(count);
  for (uint64_t i = 0; i < count; ++i) {
    const Elf64_Shdr section = header_of(i);
    sections.push_back({string_at(names, section.sh_name), section.sh_type, section.sh_flags,
                        section.sh_addr, section.sh_size, section.sh_link, bytes_of(section)});
  }
  return sections;
}

std::optional<Section> ElfImage::section(std::string_view name) const {
  for (const Section& section : sections()) {
    if (section.name == name && !section.bytes.empty()) return section;
  }
  return std::nullopt;
}

bool ElfImage::unchanged() const { return !file_ || file_->unchanged(); }

bool ElfImage::headers_unchanged() const { return !file_ || file_->head_unchanged(); }

void ElfImage::release_pages() const {
  if (file_) file_->release_pages();
}

}  // namespace framelens::binary
