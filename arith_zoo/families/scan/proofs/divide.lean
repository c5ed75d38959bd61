/-! ## Division -/

def score (trial message : Nat) : Nat := ((scores.lookup trial).getD []).getD message 0

def ends (trial : Nat) : List (Nat × Int) := (endings.lookup trial).getD []

/-- The first of `0, ..., n` at which `f` is highest. -/
def best (f : Nat → Nat) : Nat → Nat
  | 0 => 0
  | n + 1 => let earlier := best f n; if f earlier < f (n + 1) then n + 1 else earlier

def attempt (b before : List Nat) (trial : Nat) : List Nat × Nat := pass trial (b.length + 1) b before 0

def chosen (b before : List Nat) : Nat := best (fun trial => score trial (attempt b before trial).2) (base - 1)

/-- The quotient and the remainder. Each row brings down a digit of a, from the highest. -/
def scan : List Nat → List Nat → List Nat × List Nat
  | [], _ => ([], [])
  | digit :: higher, b =>
    let earlier := scan higher b
    let trial := chosen b (digit :: earlier.2)
    (trial :: earlier.1, (attempt b (digit :: earlier.2) trial).1)

theorem checked : ∀ trial < base, Closed trial ∧ (0, 0, base) ∈ states trial := by decide +kernel

theorem ends_checked : ∀ trial < base, ∀ s ∈ states trial, ∀ y < s.2.2,
    (passes trial 0 y s.1, unpaid trial 0 y s.1 s.2.1 / base) ∈ ends trial := by decide +kernel

/-- A trial that ends with nothing owed beats a lower one that does, and a higher one that ends in debt. -/
abbrev Beats (trial rival : Nat) : Prop := ∀ e ∈ ends trial, ∀ r ∈ ends rival,
  e.2 = 0 ∧ (rival < trial ∧ r.2 = 0 ∨ trial < rival ∧ r.2 < 0) → score rival r.1 < score trial e.1

theorem scores_checked : ∀ trial < base, ∀ rival < base, Beats trial rival := by decide +kernel

theorem best_le (f n) : best f n ≤ n := by induction n <;> grind [best]

theorem best_eq {f k n} (le : k ≤ n) (wins : ∀ j ≤ n, j ≠ k → f j < f k) : best f n = k := by
  induction n with
  | zero => simp only [best]; omega
  | succ n ih =>
    have := best_le f n
    have := wins (best f n)
    have := wins (n + 1)
    have := fun le => ih le fun j h => wins j (by omega)
    grind [best]

theorem attempt_spec {b before trial} (small : trial < base) (db : Digits b) (dr : Digits before)
    (less : value before < base * value b) :
    let out := attempt b before trial
    Digits out.1 ∧ ∃ left, (out.2, left) ∈ ends trial ∧
      (trial * value b ≤ value before → left = 0 ∧ value out.1 + trial * value b = value before) ∧
      (value before < trial * value b → left < 0) := by
  have ⟨closed, opening⟩ := checked trial small
  have hb := value_lt db
  have fits : value before < base ^ (b.length + 1) := by simp only [Nat.pow_succ, base] at *; omega
  have ⟨ds, length, left, sum, last⟩ :=
    pass_spec closed (b.length + 1) opening db dr (head_tail dr).1 (lt_pow db (Nat.le_succ _)) fits
  have ⟨s, state, y, hy, message, owed⟩ := (last.resolve_left (by omega)).2 hb
  have outcome := settled (lt_pow ds (Nat.le_of_eq length)) sum
  simp only [xWeight, yWeight, Int.neg_mul, ← Int.natCast_mul] at outcome
  refine ⟨ds, left, ?_, ?_, by omega⟩
  · simp only [attempt, message, owed]; exact ends_checked trial small s state y hy
  · simp only [attempt]; omega

theorem chosen_eq {b before} (db : Digits b) (dr : Digits before) (less : value before < base * value b)
    (positive : 0 < value b) : chosen b before = value before / value b := by
  have small : value before / value b < base := (Nat.div_lt_iff_lt_mul positive).2 less
  refine best_eq (by omega) fun rival le other => ?_
  have rival_small : rival < base := by simp only [base] at *; omega
  have ⟨_, _, own_end, own_fits, _⟩ := attempt_spec small db dr less
  have ⟨_, _, rival_end, rival_fits, rival_debt⟩ := attempt_spec rival_small db dr less
  have := Nat.le_div_iff_mul_le (x := rival) (y := value before) positive
  exact scores_checked _ small _ rival_small _ own_end _ rival_end ⟨(own_fits (Nat.div_mul_le_self ..)).1, by omega⟩

theorem scan_digits {b} (db : Digits b) (positive : 0 < value b) : ∀ {a}, Digits a → Digits (scan a b).2 ∧
    value (scan a b).2 + value b * value (scan a b).1 = value a ∧ value (scan a b).2 < value b := by
  intro a
  induction a with
  | nil => simpa [scan, value, Digits]
  | cons digit higher ih =>
    intro da
    have ⟨digit_small, dh⟩ := digits_cons.1 da
    have ⟨ds, sum, remainder⟩ := ih dh
    have dr := digits_cons.2 ⟨digit_small, ds⟩
    have less : value (digit :: (scan higher b).2) < base * value b := by simp only [value, base] at *; omega
    have ⟨out, _, _, fits, _⟩ := attempt_spec ((Nat.div_lt_iff_lt_mul positive).2 less) db dr less
    have written := (fits (Nat.div_mul_le_self ..)).2
    have := Nat.lt_div_mul_add (a := value (digit :: (scan higher b).2)) positive
    simp only [scan, chosen_eq db dr less positive]
    generalize value (digit :: (scan higher b).2) / value b = trial at *
    exact ⟨out, by simp only [value] at *; grind, by omega⟩

theorem scan_is_exact (a b : Nat) (positive : 0 < b) :
    value (scan (digits a) (digits b)).1 = a / b ∧ value (scan (digits a) (digits b)).2 = a % b := by
  have := (scan_digits (digits_digits b) (by rwa [value_digits]) (digits_digits a)).2
  simp only [value_digits] at this
  have := (Nat.div_mod_unique positive).2 this
  omega
