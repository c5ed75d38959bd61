/-! ## Choosing among trials -/

def score (trial message : Nat) : Nat := (scores.getD trial []).getD message 0

/-- The first of `0, ..., n` at which `f` is highest. -/
def best (f : Nat → Nat) : Nat → Nat
  | 0 => 0
  | n + 1 => let earlier := best f n; if f earlier < f (n + 1) then n + 1 else earlier

def ends (trial : Nat) : List Nat := endings.getD trial []

/-- A trial that ends with nothing owed beats a lower one that does, and a higher one that ends in debt. -/
abbrev Beats (trial rival : Nat) : Prop := ∀ e ∈ ends trial, owes trial e = 0 → ∀ r ∈ ends rival,
  rival < trial ∧ owes rival r = 0 ∨ trial < rival ∧ owes rival r < 0 → score rival r < score trial e

theorem scores_checked : ∀ trial < base, ∀ rival < base, Beats trial rival := by decide +kernel

theorem best_le (f n) : best f n ≤ n := by
  induction n with
  | zero => exact Nat.le_refl _
  | succ n ih => simp only [best]; split <;> omega

theorem best_lt (f) : best f (base - 1) < answerBase := Nat.lt_of_le_of_lt (best_le ..) (by decide)

theorem best_eq {f k n} (le : k ≤ n) (wins : ∀ j ≤ n, j ≠ k → f j < f k) : best f n = k := by
  induction n with
  | zero => simp only [best]; omega
  | succ n ih =>
    have := best_le f n
    by_cases last : k = n + 1
    · subst last; exact if_pos (wins _ (by omega) (by omega))
    · simp only [best, ih (by omega) fun j h => wins j (by omega)]
      exact if_neg (Nat.lt_asymm (wins _ (Nat.le_refl _) (Ne.symm last)))

theorem last_message {row n xs ys message} : (pass row (n + 1) xs ys message).2 =
    (pass row n xs.tail ys.tail (passes row (xs.headD 0) (ys.headD 0) message)).2 := by rw [pass]

theorem value_drop {n} : ∀ {ds}, valueIn base ds < base ^ n → valueIn base (ds.drop n) = 0 := by
  induction n with
  | zero => exact Nat.lt_one_iff.1
  | succ n ih =>
    intro ds h
    rw [value_split, Nat.pow_succ'] at h
    exact List.drop_tail ▸ ih (Nat.lt_of_mul_lt_mul_left (Nat.lt_of_le_of_lt (Nat.le_add_left ..) h))
