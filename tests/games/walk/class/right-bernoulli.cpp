#include <iostream>
#include <random>

int main() {
    std::mt19937_64 source{std::random_device{}()};
    std::bernoulli_distribution forward(0.5);
    int steps, at = 0, far = 0;
    std::cout << "Steps: ";
    std::cin >> steps;
    for (int step = 1; step <= steps; ++step) {
        at += forward(source) ? 1 : -1;
        far = std::max(far, std::abs(at));
        std::cout << "Step " << step << ": at " << at << "\n";
    }
    std::cout << "Furthest: " << far << "\n" << (at ? "" : "Back home\n");
}
