// Shows the values and exceptions of C++. It follows calls.h, and needs only C++11.
#undef min
#undef max
#include <cxxabi.h>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <vector>

// A stream that is not tied to stdio would otherwise print after the result.
#define retake_result(verb) (std::cout.flush(), retake_result(verb))
#define retake_begin(call) (std::cout.flush(), retake_begin(call))

namespace retake {
// Of the overloads that fit, the one with the highest rank is taken.
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};
template <class T> void put(const T &value);

// A result that is an object is shown as it prints. A smart pointer would print its address.
template <class T> void object(const T &value, Rank<0>) { retake::put(value); }
template <class T> auto object(const T &value, Rank<2>) -> decltype(*value, void()) { retake::put(value); }
template <class T> auto object(const T &value, Rank<3>) -> decltype(value.begin(), void()) { retake::put(value); }
template <class T, class = typename std::enable_if<std::is_class<T>::value>::type>
auto object(const T &value, Rank<1>) -> decltype(std::declval<std::ostream &>() << value, void()) {
    std::ostringstream text;
    text << value;
    retake_put("‹object ");
    retake_put_value(RETAKE_LETTERS, text.str().c_str(), text.str().size());
    retake_put("›");
}

template <class T> void show(const T &, Rank<0>) { retake_put("<object>"); }

template <class Iterator> void each(Iterator from, Iterator to, const char *opening, const char *closing) {
    retake_put(opening);
    for (Iterator at = from; at != to; ++at) {
        retake_put(at == from ? "" : ", ");
        retake::put(*at);
    }
    retake_put(closing);
}

template <class T> auto show(const T &all, Rank<1>) -> decltype(all.begin() != all.end(), void()) { retake::each(all.begin(), all.end(), "[", "]"); }
template <class T, class = typename T::key_type> void show(const T &set, Rank<2>) { retake::each(set.begin(), set.end(), "{", "}"); }
template <class T> auto show(const T &maybe, Rank<1>) -> decltype(maybe.has_value(), *maybe, void()) { maybe ? retake::put(*maybe) : retake_put("null"); }

template <class T> typename std::enable_if<std::is_pointer<T>::value>::type show(const T &pointer, Rank<1>) {
    retake_put(pointer ? "<pointer>" : "null");
}

template <class T, __SIZE_TYPE__ N> void show(const T (&array)[N], Rank<2>) { retake::each(array, array + N, "[", "]"); }
template <__SIZE_TYPE__ N> void show(const char (&text)[N], Rank<4>) { retake_put_value(RETAKE_LETTERS, text, N); }

template <class T> typename std::enable_if<std::is_same<T, char *>::value || std::is_same<T, const char *>::value>::type show(const T &text, Rank<3>) {
    retake_put_value(RETAKE_TEXT, &text, sizeof text);
}

template <class T> auto show(const T &text, Rank<3>) -> decltype(std::string().assign(text.c_str()), void()) {
    retake_put_value(RETAKE_LETTERS, text.c_str(), text.size());
}

template <class T> typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value>::type show(const T &number, Rank<3>) {
    int kind = std::is_floating_point<T>::value ? RETAKE_FRACTION : std::is_unsigned<T>::value ? RETAKE_UNSIGNED : RETAKE_SIGNED;
    if (std::is_same<T, bool>::value) retake_put(number == T() ? "false" : "true");
    else retake_put_value(std::is_same<T, char>::value ? RETAKE_LETTER : kind, &number, sizeof number);
}

template <class T> void fields(const T &, std::integral_constant<int, 0>) {}
template <class T, int N> void fields(const T &tuple, std::integral_constant<int, N>) {
    retake::fields(tuple, std::integral_constant<int, N - 1>());
    retake_put(N > 1 ? ", " : "");
    retake::put(std::get<N - 1>(tuple));
}

template <class T, int N = std::tuple_size<T>::value, class = decltype(std::get<0>(std::declval<T>()))>
typename std::enable_if<!std::is_array<T>::value>::type show_tuple(const T &tuple) {
    retake_put("(");
    retake::fields(tuple, std::integral_constant<int, N>());
    retake_put(")");
}

template <class A, class B> void show(const std::pair<A, B> &pair, Rank<3>) { retake::show_tuple(pair); }
template <class... T> void show(const std::tuple<T...> &tuple, Rank<3>) { retake::show_tuple(tuple); }
template <class T> void put(const T &value) { retake::show(value, Rank<4>()); }

// The comma after a value is this one, and after a void call the built-in one.
struct Probe {};
struct Shown {};
template <class T> Shown operator,(const T &value, Probe) { return retake::object(value, Rank<3>()), Shown(); }
inline void end(Shown) {}
inline void end(Probe) { retake_put("nothing"); }

template <class T> void base(const std::exception &error, const char *name) {
    if (dynamic_cast<const T *>(&error) && typeid(error) != typeid(T)) retake_put(" < "), retake_put(name);
}

inline void raised() {
    retake_put(abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), 0, 0, 0));
    try {
        throw;
    } catch (const std::exception &error) {
        base<std::invalid_argument>(error, "std::invalid_argument");
        base<std::out_of_range>(error, "std::out_of_range");
        base<std::domain_error>(error, "std::domain_error");
        base<std::logic_error>(error, "std::logic_error");
        base<std::runtime_error>(error, "std::runtime_error");
        base<std::exception>(error, "std::exception");
    } catch (...) {
    }
    retake_result("raises");
}
}
