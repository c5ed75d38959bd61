/-! ## Division by one digit -/

/-- One pass from the highest digit. It gives the digits written and the last message. -/
def pass (b : Nat) : List Nat → List Nat × Nat
  | [] => ([], 0)
  | digit :: higher =>
    let before := pass b higher
    (writes b digit 0 before.2 :: before.1, passes b digit 0 before.2)

/-- The quotient and the remainder. The last cell reads `base`, which is the end mark. -/
def scan (a b : List Nat) : List Nat × List Nat :=
  let out := pass (b.headD 0) a
  (out.1, [writes (b.headD 0) base 0 out.2])

/-- On every input in every state, the cell keeps the identity and comes to another of the states. -/
abbrev Closed (b : Nat) : Prop := ∀ s ∈ states b, s.2.1 < b ∧ writes b base 0 s.1 = s.2.1 ∧
  ∀ x < base, (passes b x 0 s.1, base * s.2.1 + x - b * writes b x 0 s.1, 1) ∈ states b

theorem checked : ∀ b < base, 0 < b → Closed b ∧ (0, 0, 1) ∈ states b := by decide +kernel

theorem pass_spec {b} (closed : Closed b) (opening : (0, 0, 1) ∈ states b) : ∀ {a}, Digits a →
    ∃ owed, ((pass b a).2, owed, 1) ∈ states b ∧ value a = b * value (pass b a).1 + owed := by
  intro a
  induction a with
  | nil => exact fun _ => ⟨0, opening, by simp [pass, value]⟩
  | cons digit higher ih =>
    intro da
    have ⟨small, dh⟩ := digits_cons.1 da
    have ⟨owed, state, sum⟩ := ih dh
    exact ⟨_, (closed _ state).2.2 digit small, by simp only [pass, value]; grind⟩

theorem scan_is_exact (a b : Nat) (positive : 0 < b) (small : b < base) :
    value (scan (digits a) (digits b)).1 = a / b ∧ value (scan (digits a) (digits b)).2 = a % b := by
  have ⟨closed, opening⟩ := checked b small positive
  have ⟨owed, state, sum⟩ := pass_spec closed opening (digits_digits a)
  have ⟨less, remainder, _⟩ := closed _ state
  have one : digits b = [b] := by rw [digits]; simp [small]
  simp only [scan, one, List.headD_cons, value, value_digits, Nat.mul_zero, Nat.add_zero] at *
  have := (Nat.div_mod_unique (a := a) (d := value (pass b (digits a)).1)
    (c := writes b base 0 (pass b (digits a)).2) positive).2 ⟨by omega, by omega⟩
  omega
