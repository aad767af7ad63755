#include "parquet/metadata.hpp"

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>

namespace assay::parquet {
namespace {

namespace wire = apache::thrift::protocol;
using apache::thrift::transport::TMemoryBuffer;
using Protocol = wire::TCompactProtocolT<TMemoryBuffer>;

template <typename> constexpr bool is_optional = false;
template <typename Item> constexpr bool is_optional<std::optional<Item>> = true;
template <typename> constexpr bool is_list = false;
template <typename Item> constexpr bool is_list<std::vector<Item>> = true;

template <typename Value> constexpr wire::TType wire_type() {
  if constexpr (is_optional<Value>) {
    return wire_type<typename Value::value_type>();
  }
  return std::is_same_v<Value, bool>                               ? wire::T_BOOL
         : std::is_same_v<Value, int8_t>                           ? wire::T_BYTE
         : std::is_same_v<Value, int32_t> || std::is_enum_v<Value> ? wire::T_I32
         : std::is_same_v<Value, int64_t>                          ? wire::T_I64
         : std::is_same_v<Value, std::string>                      ? wire::T_STRING
         : is_list<Value>                                          ? wire::T_LIST
                                                                   : wire::T_STRUCT;
}

// What a struct's `fields` takes: it calls `visit(id, member)`, and can be called again.
template <typename Visit> struct Each {
  const Each& operator()(int16_t id, auto& member) const {
    visit(id, member);
    return *this;
  }

  Visit visit;
};
template <typename Visit> Each(Visit) -> Each<Visit>;

void require_sound(bool holds) {
  if (!holds) {
    throw wire::TProtocolException(wire::TProtocolException::INVALID_DATA);
  }
}

template <typename Value> void read(Protocol& in, Value& value);

template <typename Struct> void read_struct(Protocol& in, Struct& value) {
  std::string name;
  wire::TType type = wire::T_STOP;
  int16_t found = 0;
  uint32_t seen = 0;
  in.readStructBegin(name);
  for (in.readFieldBegin(name, type, found); type != wire::T_STOP;
       in.readFieldBegin(name, type, found)) {
    bool is_known = false;
    value.fields(Each{[&]<typename Member>(int16_t id, Member& member) {
      if (id == found && type == wire_type<Member>()) {
        read(in, member);
        is_known = true;
        seen |= 1U << static_cast<unsigned>(id);
      }
    }});
    if (!is_known) {
      in.skip(type);
    }
  }
  in.readStructEnd();
  value.fields(Each{[&]<typename Member>(int16_t id, Member& /*member*/) {
    require_sound(is_optional<Member> || (seen >> static_cast<unsigned>(id) & 1U) != 0);
  }});
}

template <typename Item> void read_list(Protocol& in, std::vector<Item>& items) {
  wire::TType type = wire::T_STOP;
  uint32_t size = 0;
  in.readListBegin(type, size);
  // Whole numbers of any size are alike on the wire, and some writers name the wrong one.
  require_sound(size == 0 || type == wire_type<Item>() || std::is_enum_v<Item>);
  for (items.clear(); items.size() < size;) {
    Item item{};
    read(in, item);
    items.push_back(std::move(item));
  }
}

template <typename Value> void read(Protocol& in, Value& value) {
  constexpr wire::TType type = wire_type<Value>();
  if constexpr (is_optional<Value>) {
    read(in, value.emplace());
  } else if constexpr (type == wire::T_BOOL) {
    in.readBool(value);
  } else if constexpr (type == wire::T_BYTE) {
    in.readByte(value);
  } else if constexpr (type == wire::T_I32) {
    int32_t number = 0;
    in.readI32(number);
    value = static_cast<Value>(number);
  } else if constexpr (type == wire::T_I64) {
    in.readI64(value);
  } else if constexpr (type == wire::T_STRING) {
    in.readBinary(value);
  } else if constexpr (type == wire::T_LIST) {
    read_list(in, value);
  } else {
    read_struct(in, value);
  }
}

template <typename Value> void write(Protocol& out, Value& value);

template <typename Member> void write_field(Protocol& out, int16_t id, Member& member) {
  if constexpr (is_optional<Member>) {
    if (member) {
      write_field(out, id, *member);
    }
  } else {
    out.writeFieldBegin("", wire_type<Member>(), id);
    write(out, member);
  }
}

template <typename Value> void write(Protocol& out, Value& value) {
  constexpr wire::TType type = wire_type<Value>();
  if constexpr (type == wire::T_BOOL) {
    out.writeBool(value);
  } else if constexpr (type == wire::T_BYTE) {
    out.writeByte(value);
  } else if constexpr (type == wire::T_I32) {
    out.writeI32(static_cast<int32_t>(value));
  } else if constexpr (type == wire::T_I64) {
    out.writeI64(value);
  } else if constexpr (type == wire::T_STRING) {
    out.writeBinary(value);
  } else if constexpr (type == wire::T_LIST) {
    out.writeListBegin(wire_type<typename Value::value_type>(), value.size());
    for (auto& item : value) {
      write(out, item);
    }
  } else {
    out.writeStructBegin("");
    value.fields(Each{[&](int16_t id, auto& member) { write_field(out, id, member); }});
    out.writeFieldStop();
    out.writeStructEnd();
  }
}

} // namespace

template <typename Struct> std::optional<Struct> decode(std::string_view& bytes) {
  if (bytes.empty()) {
    return std::nullopt;
  }
  static const auto unlimited = std::make_shared<apache::thrift::TConfiguration>(INT32_MAX);
  const auto size = static_cast<int32_t>(std::min<size_t>(bytes.size(), INT32_MAX));
  const auto buffer =
      std::make_shared<TMemoryBuffer>(reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data())),
                                      size, TMemoryBuffer::OBSERVE, unlimited);
  // No string or list can be longer than the bytes that hold it.
  Protocol in(buffer, size, size);
  try {
    Struct value;
    read(in, value);
    bytes.remove_prefix(size - buffer->available_read());
    return value;
  } catch (const apache::thrift::TException&) {
    return std::nullopt;
  }
}

template <typename Struct> std::string encode(Struct value) {
  const auto buffer = std::make_shared<TMemoryBuffer>();
  Protocol out(buffer);
  write(out, value);
  return buffer->getBufferAsString();
}

template std::optional<FileMetaData> decode(std::string_view&);
template std::optional<PageHeader> decode(std::string_view&);
template std::optional<OffsetIndex> decode(std::string_view&);
template std::optional<ColumnIndex> decode(std::string_view&);
template std::string encode(FileMetaData);
template std::string encode(PageHeader);

} // namespace assay::parquet
