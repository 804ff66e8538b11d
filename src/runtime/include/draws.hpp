/* What a program's engines, integer distributions and shuffles are renamed to, so that retake may
 * choose their draws. Without its file, they are the standard library's own. */
extern "C++" {
#include <algorithm>
#include <random>
#include <vector>

extern "C" int retake_is_drawing(void);
extern "C" unsigned retake_draw(unsigned range, unsigned site, int low, const unsigned *unplaced, unsigned count);
extern "C" long retake_draw_scaled(long largest, void *caller);

namespace std {

template <class Engine> struct retake_engine : Engine {
    using Engine::Engine;
    typename Engine::result_type operator()() {
        if (!retake_is_drawing()) return Engine::operator()();
        unsigned long span = Engine::max() - Engine::min();
        int shift = span >> 62 ? 2 : 0;
        unsigned long drawn = retake_draw_scaled(span >> shift, __builtin_return_address(0));
        return Engine::min() + (drawn < 0x8000 ? drawn : drawn << shift);
    }
};

using retake_mt19937 = retake_engine<mt19937>;
using retake_mt19937_64 = retake_engine<mt19937_64>;
using retake_default_random_engine = retake_engine<default_random_engine>;
using retake_minstd_rand = retake_engine<minstd_rand>;
using retake_minstd_rand0 = retake_engine<minstd_rand0>;

template <class Whole = int> struct retake_uniform_int_distribution : uniform_int_distribution<Whole> {
    using uniform_int_distribution<Whole>::uniform_int_distribution;
    template <class Engine> Whole operator()(Engine &engine, unsigned line = __builtin_LINE()) {
        unsigned long span = this->b() - this->a();
        if (!retake_is_drawing() || span >= 1UL << 30) return uniform_int_distribution<Whole>::operator()(engine);
        return this->a() + retake_draw(span + 1, line, this->a(), 0, 0);
    }
};

template <class Whole> retake_uniform_int_distribution(Whole, Whole) -> retake_uniform_int_distribution<Whole>;

/* Each place in turn stays as it is, or takes the item that a draw names by where it first stood. */
template <class Place> void retake_rearrange(Place first, Place last, unsigned line) {
    vector<unsigned> items(last - first);
    for (unsigned place = 0; place < items.size(); place++) items[place] = place;
    for (unsigned place = 0; place < items.size(); place++) {
        unsigned choice = retake_draw(items.size() + 1, line, 0, &items[place], items.size() - place);
        if (choice == 0) continue;
        auto other = find(items.begin(), items.end(), choice - 1);
        iter_swap(first + place, first + (other - items.begin()));
        swap(items[place], *other);
    }
}

template <class Place, class Engine>
void retake_shuffle(Place first, Place last, Engine &&engine, unsigned line = __builtin_LINE()) {
    retake_is_drawing() ? retake_rearrange(first, last, line) : shuffle(first, last, engine);
}

template <class Place> void retake_random_shuffle(Place first, Place last, unsigned line = __builtin_LINE()) {
    if (retake_is_drawing()) return retake_rearrange(first, last, line);
    for (Place place = first + (first != last); place != last; ++place) {
        iter_swap(place, first + rand() % (place - first + 1));
    }
}

} /* namespace std */
}
